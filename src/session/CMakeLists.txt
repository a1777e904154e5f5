lochan_part(session USES analyzer lower sql catalog delta files LIBRARIES utf8proc)
