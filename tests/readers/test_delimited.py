import pytest

from tests.readers.reading import ratings, read, refusal, times

TWO = {("1", "10"): 4.5, ("2", "20"): 3}


@pytest.mark.parametrize(
    "text",
    [
        "sep=|\nuser|item|rating\n1|10|4.5\n2|20|3",
        "# made by hand\n# user, item, rating\nuser,item,rating\n1,10,4.5\n# half way\n2,20,3\n",
        "#user,item,rating\n1,10,4.5\n2,20,3\n",
        "# user item rating\n1 10 4.5\n2 20 3\n",
        "Club ratings for 2024\n\n1,10,4.5\n2,20,3\n",
        "Report,2024\nBy: Ann, Bo\nMembers; all\nuser,item,rating\n1,10,4.5\n2,20,3\n",
        "1;10;4,5\n2;20;3,0\n",
        "1 10 4,5\n2 20 3\n",
        'user,item,rating\n1,10,"4,5"\n2,20,3\n',
        "user,item,rating,\n1,10,4.5,\n,,,\n2,20,3\n",
        "user,item,rating\n1,10,4.5,\n2,20,3,\n",
        "1,10,4.5,\n2,20,3,\n",
        ' "user" , "item" , "rating" \n "1" , "10" , 4.5\n 2 , 20 , "3" \n',
        '"user" "item" "rating"\n"1" 1 10 4.5\n"2" 2 20 3\n',
        "user,item,rating\n1,10,4.5\nuser,item,rating\n2,20,3\n",
        '"User-ID";"ISBN";"Book-Rating";"Note"\n'
        '"1";"10";"4.5";"a \\"b\\"; c"\n"2";"20";"3";"\\"d\\""\n',
        'user\titem\trating\tnote\n1\t10\t4.5\t"tall\n2\t20\t3\t5\'9"\n',
        "Benutzer;Artikel;Bewertung\n1;10;4,5\n2;20;3\n2;20;3\n",
        "name,thing,stars\n1,10,4.5\n2,20,3\n",
        "id,Average Rating,book_id,isbn,User ID,My Rating\n1,2,10,x,1,4.5\n2,2,20,y,2,3\n",
        "user_id:token\titem_id:token\trating:float\n1\t10\t4.5\n2\t20\t3\n",
        "0,1,2,3\n1,10,4.5,1700000000\n2,20,3,1700000001\n",
    ],
)
def test_layouts(file, text):
    assert ratings(file(text)) == TWO


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("1,2,NaN", '"NaN" is not a number'),
        ("1,2,-inf", '"-inf" is not a number'),
        ("1,2,1_0", '"1_0" is not a number'),
        ("1,2,1e101", "too large"),
        ("1,2,NA", "--missing"),
        ('1,2,"1,234"', "could be 1234"),
        ("1, ,3", "the item id is empty"),
        ("1,2\0,3", "NUL"),
        ("1,2", "2 fields, not 3"),
        ("1,2,3,5", "4 fields, not 3"),
        ('1,"2,3', "a quote is never closed"),
        ("1,2,\x1b[2J", '"\\x1b[2J"'),
    ],
)
def test_bad_rows_give_their_line_and_cause(file, row, cause):
    name = file(f'user,item,rating\n"two\nlines",1,1\n\n{row}\n5,5,5\n')
    assert refusal(name).startswith("r.csv, line 5: ")
    assert cause in refusal(name)
    assert ratings(name, skip_bad_rows=True) == {("two\nlines", "1"): 1, ("5", "5"): 5}


def test_a_bad_first_row_is_not_taken_for_a_header(file):
    assert "line 1" in refusal(file("1,1,four\n1,2,3\n2,2,3\n"))
    assert "line 1" in refusal(file("ann,tea,four\nann,jam,3\nbo,tea,3\n"))


def test_an_item_called_like_a_column_does_not_make_a_header(file):
    assert ratings(file("ann,wine\nbo,jam\n")) == {("ann", "wine"): 1, ("bo", "jam"): 1}


def test_a_point_among_decimal_commas_is_not_guessed(file):
    assert "could be 1234 or 1.234" in refusal(file("user;item;plays\n1;1;1.234\n1;2;25\n"))


def test_a_row_that_lost_a_field_is_not_shifted(file):
    assert "line 3" in refusal(file("user,item,rating,time\n1,1,4,1700000000\n1,4,1700000000\n"))


def test_only_the_first_few_skipped_rows_are_shown(file):
    result = read(file("user,item,rating\n1,1,1\n" + "7,7,x\n" * 8), skip_bad_rows=True)
    assert (result.skipped, result.user_ids, result.notes[-1]) == (8, ["1"], "  and 3 more")


@pytest.mark.parametrize("text", ["", "\n\n", "user,item,rating\n", "user,item,rating\n1,2,\n"])
def test_a_file_with_no_ratings_says_so(file, text):
    assert "no ratings" in refusal(file(text))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("1:\n1488844,3,2005-09-06\n822109,5,2005-05-13\n", "not supported"),
        ("%%MatrixMarket matrix\n2 2 1\n1 1 3\n", "not supported"),
        ("<!DOCTYPE html>\n<p>Not found, sorry</p>\n", "not supported"),
        ("user_id,customer_id,item,rating\n1,2,3,4\n", "--user"),
        ("1,2,1700000000\n1,3,1700000001\n", "--time 3"),
        ("user,item,rating\n1,2,2024-01-01\n", "--time 3"),
        ("1,4,100231\n1,5,100232\n2,3,100777\n", "look like ids"),
        ("".join(f"{n // 3},{n % 5 + 1},{n * 7}\n" for n in range(40)), "look like ids"),
        ("".join(f"{n},{n // 3},{n % 4 + 20},4\n" for n in range(9)), "row numbers"),
        ("user,item,enjoyment\n1,2,3\n1,3,5\n", "--rating 3"),
        ("Year,Title,Rating\n1999,Heat,4\n", "--as-user"),
        ("who,Alien,Heat\nann,4,5\nbo,3,1\n", "--wide"),
        ("1,2,3,4,5,1\n2,2,3,4,1,1\n", "--wide"),
        ("alone\nagain\n", "--delimiter"),
    ],
)
def test_doubtful_files_are_refused_with_the_remedy(file, text, words):
    assert words in refusal(file(text))


def test_flags_choose_columns_by_name_or_number(file):
    name = file("a!b!c!d\n4.5!1!10!x\n3!2!20!y\n")
    assert ratings(name, delimiter="!", user="B", item=3, rating="1") == TWO
    assert '"a", "b", "c", "d"' in refusal(name, delimiter="!", user="e")
    assert "two roles" in refusal(name, delimiter="!", user=1, item="a")


def test_header_flags_overrule_the_guess(file):
    assert ratings(file("who,what\nann,tea\n"), header=True) == {("ann", "tea"): 1}
    assert ratings(file("user,item\n"), header=False) == {("user", "item"): 1}


def test_likes_ignore_other_columns_and_repeated_headers(file):
    head = "order_id,customer_id,product_id,price\n"
    assert ratings(file(f"{head}9,a,x,2.5\n{head}8,a,product_id,1\n")) == {
        ("a", "x"): 1,
        ("a", "product_id"): 1,
    }
    assert ratings(file("user,item,fun\n1,2,3\n"), drop=("fun",)) == {("1", "2"): 1}


def test_missing_values_are_unrated(file):
    name = file("user,item,rating\n1,10,4.5\n2,20,3\n3,3,0.0\n4,4,NA\n")
    assert ratings(name, missing=("0", "NA")) == TWO


def test_a_wrong_encoding_is_a_bad_row(file):
    name = file("user,item,rating\nЯн,1,2\n".encode("cp1251"))
    assert read(name, encoding="cp1251").user_ids == ["Ян"]
    assert "--encoding" in refusal(name, encoding="utf-8")
    assert "--encoding" in refusal(name, encoding="klingon")


@pytest.mark.parametrize(
    ("written", "seconds"),
    [
        ("1705276800", 0),
        ("1705276800500", 0.5),
        ("1705276800000000000", 0),
        ("20240115", 0),
        ("45306.5", 43200),
        ("2024-01-15", 0),
        ("2024-01-15T01:00:00+01:00", 0),
        ("2024-01-15 00:00:07 UTC", 7),
        ("2024/1/15 1:00", 3600),
        ("15.01.2024", 0),
        ("15/01/24", 0),
        ("1/15/2024 12:01 PM", 43260),
        ("15-Jan-2024", 0),
        ('"January 15, 2024"', 0),
        ('"Mon, 15 Jan 2024 00:00:09 GMT"', 9),
    ],
)
def test_times(file, written, seconds):
    name = file(f"user,item,rating,date\n1,1,1,{written}\n1,2,1,\n")
    assert times(name) == {("1", "1"): 1_705_276_800 + seconds, ("1", "2"): None}


def test_a_date_that_reads_two_ways_is_never_guessed(file):
    text = "user,item,rating,date\n1,1,1,02/01/1970\n"
    assert "Pass --day-first or --month-first" in refusal(file(text))
    assert times("r.csv", day_first=True) == {("1", "1"): 86400}
    assert times("r.csv", day_first=False) == {("1", "1"): 31 * 86400}
    assert times(file(text + "1,2,1,13/01/1970\n"))["1", "1"] == 86400


def test_the_order_of_day_and_month_may_show_anywhere(file):
    undated, doubtful = "1,1,1,\n" * 300, "1,2,1,02/01/1999\n" * 120_000
    text = "user,item,rating,date\n" + undated + doubtful
    assert "--day-first" in refusal(file(text))
    assert times(file(text + "1,3,1,13/01/1999\n"))["1", "2"] == 915_235_200  # 2 January


@pytest.mark.parametrize(
    ("written", "seconds"),
    [
        ("01/01/2024", -14 * 86400),
        ("15 January 2024 01:00 GMT+1", 0),
        ("14 Jan 2024 7:00 pm -0500", 0),
        ("Jan 15th 2024", 0),
    ],
)
def test_more_times(file, written, seconds):
    name = file(f"user,item,rating,date\n1,1,1,{written}\n")
    assert times(name) == {("1", "1"): 1_705_276_800 + seconds}


@pytest.mark.parametrize(
    "written",
    [
        "May",
        "May 2024",
        "15 May",
        "9:30",
        "Monday",
        "1/15/2024",
        "15 Jan 2024 9:30 CST",
        "2024/15/1",
    ],
)
def test_no_part_of_a_time_is_made_up(file, written):
    name = file(f"user,item,rating,date\n1,1,1,15/1/2024\n1,2,1,{written}\n")
    assert f'line 3: "{written}" is not a time' in refusal(name)


@pytest.mark.parametrize(
    ("encoding", "user", "item"),
    [
        ("cp1250", "Łukasz Żółć", "Příliš žluťoučký kůň"),
        ("cp1252", "Françoise", "Crème brûlée"),
        ("cp1252", "ann", "Gift voucher £20"),
        ("cp1253", "Γιώργος", "Πράσινο τσάι"),
        ("koi8-r", "Анна", "Зелёный чай"),
        ("shift_jis", "たなか", "緑茶とおにぎり"),
        ("gbk", "王小明", "绿茶和中国的饺子"),
        ("euc-kr", "김민수", "녹차와 비빔밥"),
        ("utf-32", "Zoë", "東京"),
    ],
)
def test_encodings(file, encoding, user, item):
    name = file(f"user,item,rating\n{user},{item},4\n".encode(encoding))
    assert ratings(name) == {(user, item): 4}


@pytest.mark.parametrize(
    "row", ["item_7,user_1,4", "tt0111161,17,4", "0439023483,A2SUAM1J3GNN3B,4"]
)
def test_ids_that_show_the_item_comes_first(file, row):
    item, user, _ = row.split(",")
    assert "--user 2 and --item 1" in refusal(file(row))
    assert ratings(file(f"{user},{item},4")) == {(user, item): 4}
