# Put files of orders in landing/, beside this file, and run `lochan run`.
name: sales
storage: pipeline-storage
libraries:
  - glob:
      include: transformations/**
