lochan_part(explore USES diff ingest pipeline session)
