lochan_part(session USES analyzer lower sql catalog delta iceberg files LIBRARIES utf8proc)
