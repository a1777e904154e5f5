USE default;
CREATE TABLE ice_upkeep (id INT, day DATE, note STRING) USING iceberg PARTITIONED BY (months(day));
INSERT INTO ice_upkeep VALUES (1, DATE '2024-01-05', 'a'), (2, DATE '2024-01-06', 'b'), (3, DATE '2024-02-01', 'c');
ALTER TABLE ice_upkeep CREATE TAG first;
ALTER TABLE ice_upkeep CREATE BRANCH audit;
UPDATE default.ice_upkeep.branch_audit SET note = 'B' WHERE id = 2;
SELECT 'main' AS ref, note FROM ice_upkeep WHERE id = 2 UNION ALL SELECT 'audit', note FROM ice_upkeep VERSION AS OF 'audit' WHERE id = 2 ORDER BY 1;
-- columns: branch_updated
CALL system.fast_forward('default.ice_upkeep', 'main', 'audit');
-- columns: changelog_view
CALL system.create_changelog_view(table => 'default.ice_upkeep', identifier_columns => array('id'));
SELECT id, note, _change_type, _change_ordinal FROM ice_upkeep_changes ORDER BY 4, 1, 3;
SELECT name, type FROM default.ice_upkeep.refs ORDER BY name;
ALTER TABLE ice_upkeep ADD PARTITION FIELD bucket(4, id);
ALTER TABLE ice_upkeep SET TBLPROPERTIES ('write.delete.mode' = 'merge-on-read');
INSERT INTO ice_upkeep VALUES (34, DATE '1969-12-31', 'd');
DELETE FROM ice_upkeep WHERE id = 1;
SELECT id, _spec_id, _partition FROM ice_upkeep ORDER BY id;
SELECT partition, record_count, file_count, position_delete_record_count FROM default.ice_upkeep.partitions ORDER BY 1;
SELECT content, record_count, readable_metrics.note.upper_bound FROM default.ice_upkeep.files ORDER BY 1, 2, 3;
-- columns: rewritten_data_files_count, added_data_files_count
CALL system.rewrite_data_files(table => 'default.ice_upkeep', options => map('rewrite-all', 'true'));
SELECT operation, summary['added-data-files'] AS added, summary['total-records'] AS total FROM default.ice_upkeep.snapshots WHERE operation <> 'replace' ORDER BY committed_at;
CALL system.set_current_snapshot(table => 'default.ice_upkeep', ref => 'first');
SELECT id, note FROM ice_upkeep ORDER BY id;
ALTER TABLE ice_upkeep DROP BRANCH audit;
-- columns: deleted_data_files_count, deleted_position_delete_files_count
CALL system.expire_snapshots('default.ice_upkeep', TIMESTAMP '2200-01-01 00:00:00');
SELECT id, note FROM default.ice_upkeep.tag_first ORDER BY id;
DROP TABLE ice_upkeep;
