lochan_part(storage USES base LIBRARIES lochan_aws_header dl)
add_dependencies(lochan_storage lochan-s3)
