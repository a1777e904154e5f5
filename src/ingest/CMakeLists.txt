lochan_part(ingest USES session files sql)
