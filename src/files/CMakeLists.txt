lochan_part(files USES csv json table LIBRARIES z)
