lochan_part(storage USES base)
