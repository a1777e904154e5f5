name: kept
storage: unused
database: flow
libraries:
  - glob:
      include: pipeline.sql
