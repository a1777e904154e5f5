name: sales
storage: pipeline-storage
configuration:
  # A CSV file of orders, or a folder of such files.
  sales.orders: orders.csv
libraries:
  - glob:
      include: transformations/**
