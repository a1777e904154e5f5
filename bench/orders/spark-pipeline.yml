name: orders
storage: pipeline-storage
libraries:
  - glob:
      include: transformations/**
