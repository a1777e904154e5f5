name: olist_corrected
storage: pipeline-storage
database: olist_corrected
configuration:
  olist.files: ../landing
libraries:
  - glob:
      include: ../bronze.sql
  - glob:
      include: revenue.sql
