find_package(hwy CONFIG REQUIRED)
lochan_part(csv USES records LIBRARIES hwy::hwy)
