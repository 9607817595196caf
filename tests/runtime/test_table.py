from cubecut.runtime.table import Table

TABLE = Table(["=name", "value"], [("<b>a_1 & 5%</b>", -1.5), ("-x1 + x2", None), ("@SUM(A1)", 3)])


def test_text_stays_text_in_spreadsheets():
    assert TABLE.to_csv() == "'=name,value\n<b>a_1 & 5%</b>,-1.5\n'-x1 + x2,\n'@SUM(A1),3\n"


def test_text_stays_text_in_latex_and_html():
    assert r"a\_1 \& 5\%" in TABLE.to_latex()
    assert "<b>" not in TABLE._repr_html_()


def test_codes_keep_their_leading_zeros():
    assert "001" in str(Table(["code"], [("001",)]))


def test_long_tables_are_short_in_notebooks_and_whole_in_files(tmp_path):
    table = Table(["i"], [(i,) for i in range(100)])
    assert "80 more rows" in table._repr_html_()
    assert len(table.save(tmp_path / "t.csv").read_text().splitlines()) == 101
    assert " 99 " in table.save(tmp_path / "t.tex").read_text()
