"""Files as people save them give the clean file's result, or a message that names the cause."""


def test_a_delimiter_after_each_line_hides_no_shifted_record(lake, tmp_path):
    lines = ["id,station,minutes", "1,Harbour,14", "2,Market, North,17", "3,Old Mill,8"]
    (tmp_path / "rides.csv").write_text("".join(f"{line},\n" for line in lines))
    assert lake.run("ingest", tmp_path / "rides.csv", "--table", "t").returncode == 0
    assert lake.rows("SELECT * FROM t") == [["1", "Harbour", "14"], ["3", "Old Mill", "8"]]
    assert lake.rows("SELECT line FROM t_quarantine") == [["3"]]


def test_a_line_that_is_not_json_is_named(lake, tmp_path):
    (tmp_path / "rides.json").write_text('{"id": 1}\n{"id": 2,}\n')
    done = lake.run("sql", "-e", f"SELECT * FROM json.`{tmp_path}/rides.json`")
    assert done.returncode == 0 and f"line 2 of {tmp_path}/rides.json is malformed" in done.stderr
