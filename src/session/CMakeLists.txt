lochan_part(session USES analyzer lower sql catalog delta iceberg files ledger LIBRARIES utf8proc)
