lochan_part(json USES records)
