lochan_part(plan USES engine)
