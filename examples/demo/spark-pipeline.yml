name: demo
storage: pipeline-storage
libraries:
  - glob:
      include: transformations/**
