name: olist_repeated
storage: pipeline-storage
database: olist_repeated
configuration:
  olist.files: ../landing
libraries:
  - glob:
      include: ../bronze.sql
  - glob:
      include: revenue.sql
