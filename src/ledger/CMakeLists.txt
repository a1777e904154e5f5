lochan_part(ledger USES lower functions)
