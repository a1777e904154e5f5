lochan_part(pipeline USES ingest ledger session LIBRARIES yaml-cpp)
