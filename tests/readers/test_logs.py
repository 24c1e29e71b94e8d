"""Sources with no rating column, which are read as logs of events."""

import re
from runpy import run_path

import pandas as pd
import polars as pl
import pytest

from recsql.readers import RatingsRead
from recsql.readers.names import is_kind
from tests.readers.reading import INPUTS, events, ratings, read, refusal

MARCH = 1_709_251_200  # 2024-03-01


def test_an_order_export():
    path = INPUTS / "orders.csv"
    rows = events(path, fields="users items amounts baskets kinds times")
    assert len(rows) == 12
    assert rows[0] == ("ann", "TEA", 2, "1001", None, MARCH + 9.25 * 3600)
    assert rows[4][:4] == (None, "TEA", 1, "1003")
    assert rows[8] == rows[9]
    assert rows[10][:4] == ("ann", "MUG", -1, "R1004")
    log = read(path)
    assert log.titles == {
        "TEA": "Green tea",
        "JAM": "Plum jam",
        "OAT": "Rolled oats",
        "MUG": "Blue mug",
    }
    assert log.notes == [
        f'{path}: read 12 events; user from "Customer ID", item from "SKU", time from '
        '"Order Date", amount from "Qty", basket from "Order Number", title from "Product Name".'
    ]
    assert not log.is_export


def test_a_click_log_keeps_kinds_as_typed():
    assert events(INPUTS / "clicks.csv", fields="users items kinds baskets")[3:] == [
        ("41", "7", "addtocart", None),
        ("41", "7", "transaction", "501"),
        ("42", "9", "view", None),
        ("42", "8", "View", None),
    ]


# A header, a row, and the columns expected as user, item, time, kind, amount, basket, title.
EXPORTS = {
    "Shopify": (
        "Name,Email,Financial Status,Total,Created at,Lineitem quantity,Lineitem name,"
        "Lineitem price,Lineitem sku,Billing Name,Receipt Number,Id,Device ID",
        "#1001,a@example.com,paid,9.00,2024-03-01 10:00:00 -0500,2,Tea,4.50,T1,Ann Lee,,55,",
        "Email,Lineitem sku,Created at,,Lineitem quantity,Name,Lineitem name",
    ),
    "Shopify with no SKUs": (
        "Name,Email,Lineitem quantity,Lineitem name,Lineitem sku",
        "#1001,a@example.com,2,Tea,",
        "Email,Lineitem name,,,Lineitem quantity,Name,",
    ),
    "WooCommerce": (
        "Order Number,Order Status,Order Date,Email (Billing),SKU,Item #,Item Name,Quantity,Cost",
        "7,Completed,2024-03-01 10:00,a@example.com,T1,1,Tea,2,4.50",
        "Email (Billing),SKU,Order Date,,Quantity,Order Number,Item Name",
    ),
    "Magento": (
        "increment_id,customer_email,created_at,sku,name,weight,qty_ordered,qty_shipped,row_total",
        "0007,a@example.com,2024-03-01,T1,Tea,0.25,2.0000,1.0000,9",
        "customer_email,sku,created_at,,qty_ordered,increment_id,name",
    ),
    "Square": (
        "Date,Time,Category,Item,Qty,SKU,Net Sales,Transaction ID,Event Type,Customer ID,Count",
        "2024-03-01,10:00:00,Drinks,Tea,2.0,T1,$9.00,x7,Payment,C1,2",
        "Customer ID,SKU,Date,Event Type,Qty,Transaction ID,Item",
    ),
    "GA4": (
        "event_date,event_timestamp,event_name,user_pseudo_id,ga_session_id,item_id,item_name,"
        "price,quantity,transaction_id",
        "20240301,1709251200000000,view_item,12.34,9,T1,Tea,4.5,(not set),(not set)",
        "user_pseudo_id,item_id,event_timestamp,event_name,quantity,transaction_id,item_name",
    ),
    "Segment": (
        "type,event,anonymousId,userId,timestamp,properties.product_id,properties.name",
        "track,Product Viewed,a9,7,2024-03-01T10:00:00Z,T1,Tea",
        "userId,properties.product_id,timestamp,event,,,properties.name",
    ),
    "Mixpanel": (
        "event,properties.time,properties.distinct_id,properties.$device_id,properties.sku",
        "Song Played,1709251200,7,d1,T1",
        "properties.distinct_id,properties.sku,properties.time,event,,,",
    ),
    "Amplitude": (
        "amplitude_id,device_id,session_id,event_type,event_time,event_properties.item_id",
        "7,d1,9,Play,2024-03-01 10:00:00.000000,T1",
        "amplitude_id,event_properties.item_id,event_time,event_type,,,",
    ),
    "Personalize": (
        "USER_ID,ITEM_ID,TIMESTAMP,EVENT_TYPE,EVENT_VALUE",
        "7,T1,1709251200,watch,0.5",
        "USER_ID,ITEM_ID,TIMESTAMP,EVENT_TYPE,,,",
    ),
    "Instacart": (
        "order_number,order_id,user_id,product_id,add_to_cart_order,reordered,product_name",
        "3,70,7,196,2,1,Soda",
        "user_id,product_id,,,,order_id,product_name",
    ),
    "REES46": (
        "event_time,event_type,product_id,category_id,brand,price,user_id,user_session",
        "2024-03-01 10:00:00 UTC,cart,44,21,acme,35.79,7,s1",
        "user_id,product_id,event_time,event_type,,,",
    ),
    "Spotify": (
        "ts,username,ms_played,master_metadata_album_artist_name,master_metadata_track_name,"
        "spotify_track_uri",
        "2024-03-01T10:00:00Z,ann,201000,Can,Spoon,spotify:track:1",
        "username,spotify_track_uri,ts,,,,master_metadata_track_name",
    ),
    "sessions": ("session_id,sku,type", "s1,T1,click", "session_id,sku,,type,,,"),
    "a category": ("user,item,category,name", "7,T1,Drinks,Ann", "user,item,,,,,"),
    "a count": ("user,item,action,plays", "7,T1,play,3", "user,item,,action,plays,,"),
    "a grams column": ("user,item,qty,weight", "7,T1,2,250", "user,item,,,qty,,"),
    "votes in words": ("user,item,vote", "7,T1,down", "user,item,,vote,,,"),
    "a query of events": (
        "user_id,item_id,acted_at,amount",
        "7,T1,1709251200,2",
        "user_id,item_id,acted_at,,amount,,",
    ),
    "activities as items": ("person,activity", "ann,yoga", "person,activity,,,,,"),
}


@pytest.mark.parametrize("name", EXPORTS)
def test_columns_are_found_under_the_usual_names(file, name):
    header, row, expected = EXPORTS[name]
    note = read(file(f"{header}\n{row}\n")).notes[0]
    found = dict(re.findall(r'(\w+) from "(.*?)"', note))
    roles = ["user", "item", "time", "kind", "amount", "basket", "title"]
    assert [found.get(role, "") for role in roles] == expected.split(",")


def test_every_kind_with_a_default_weight_is_familiar():
    (path,) = (INPUTS.parents[1] / "migrations" / "versions").glob("0002_*.py")
    for kind, (_, spellings) in run_path(str(path))["KINDS"].items():
        assert all(map(is_kind, [kind, *spellings.split()])), kind


@pytest.mark.parametrize(
    ("text", "options", "words"),
    [
        ("user,item,amount\n1,2,30\n", {}, "--amount 3 to count by it, or --drop 3"),
        ("user,item,event,value\n1,2,buy,30\n", {}, "--amount 4"),
        ("order_id,user,item,value\n9,1,2,30\n", {}, "--amount 4"),
        ("order_id,user,item,weight\n9,1,2,250\n", {}, "--amount 4"),
        ("order_id,user,item,Quantity (- Refund)\n9,1,2,3\n", {}, "--amount 4"),
        ("user,item,views,clicks\n1,2,3,4\n", {}, "Choose one with --amount"),
        ("user,item,mood\n1,2,meh\n1,3,fine\n1,4,dislike\n", {}, "--kind 3"),
        ("user,event\n1,view\n", {}, "no item column"),
        ("1,2,3\n", {"events": True}, "--amount 3"),
        ("user,item,qty\n1,,2\n", {}, "line 2: the item id is empty"),
        ("user,item,qty\n1,2,many\n", {}, '"many" is not a number'),
        ('user,item,qty\n1,2,"1,234"\n', {}, "could be 1234 or 1.234"),
        ("user,item,n\n1,2,3\n", {"events": True, "rating": "n"}, "Use --amount"),
        ("user,a,b\n1,2,3\n", {"events": True, "wide": True}, "cannot be read as a log"),
        ("user,item,n\n1,2,3\n", {"amount": "n", "basket": 3}, "two roles"),
    ],
)
def test_doubtful_logs_are_refused_with_the_remedy(file, text, options, words):
    assert words in refusal(file(text), **options)


@pytest.mark.parametrize("money", ["price", "Total", "revenue", "line_amount", "sales"])
def test_money_is_no_amount(file, money):
    assert events(file(f"order_id,user,item,{money}\n9,1,2,30\n"), fields="amounts") == [(1,)]


def test_a_plain_log_goes_on_past_a_status_with_a_note(file):
    log = read(file("user,item,qty,status\n1,2,1,paid\n1,3,1,paid\n1,4,1,refunded\n"))
    assert log.kinds.texts == []
    assert '"status" holds "refunded"' in log.notes[1] and "--kind 4" in log.notes[1]


def test_ratings_stay_ratings_unless_events_are_asked_for(file):
    assert ratings(file("user,item,event,qty,rating\n1,2,buy,3,4\n")) == {("1", "2"): 4}
    assert events("r.csv", events=True, fields="kinds amounts") == [("buy", 3)]
    assert ratings(file("userID\tartistID\tweight\n1\t2\t30\n")) == {("1", "2"): 30}
    assert events("r.csv", events=True, fields="amounts") == [(30,)]
    assert isinstance(read(file("user,item,qty\n1,2,3\n"), rating="qty"), RatingsRead)
    assert events("r.csv", drop=("qty",), fields="amounts") == [(1,)]


def test_options_name_a_logs_columns(file):
    name = file("a,b,c,d,e,f\nann,T1,saw,2,9,Tea\n")
    options = {"user": "a", "item": "b", "kind": "c", "amount": "d", "basket": 5, "title": "f"}
    assert events(name, fields="kinds amounts baskets", **options) == [("saw", 2, "9")]
    assert read(name, **options).titles == {"T1": "Tea"}


def test_logs_with_no_header(file):
    assert events(file(f"1,2,{MARCH}\n"), fields="users items times") == [("1", "2", MARCH)]
    text = f"1,2,view,{MARCH}\n1,2,buy,{MARCH}\n"
    assert events(file(text), fields="kinds times") == [("view", MARCH), ("buy", MARCH)]


@pytest.mark.parametrize("copies", [1, 60_000])
def test_guests_among_ids_written_as_floats(file, copies):
    users = ["17850.0", "", " ", "NA", "\\N", "12.0"]
    name = file("user,item\n" + "".join(f"{user},tea\n" for user in users) * copies)
    assert events(name, fields="users") == [("17850",), *[(None,)] * 4, ("12",)] * copies


def test_a_word_among_names_is_an_id_until_it_is_called_missing(file):
    name = file("user,item\nann,tea\nNA,tea\nNA,jam\nNULL,tea\n")
    assert events(name, fields="users") == [("ann",), ("NA",), ("NA",), (None,)]
    assert "pass --missing NA" in read(name).notes[-1]
    assert read(name, missing=("NA",)).users.texts == ["ann"]
    assert "pass --missing 0" in read(file("user,item\n0,tea\n0,jam\n5,tea\n")).notes[-1]
    assert "Most events are guests'" in read("r.csv", missing=("0",)).notes[-1]


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, list])
def test_gaps_in_frames_and_records(frame):
    rows = [
        {"user": 7.0, "item": "tea", "event": " view ", "qty": None},
        {"user": None, "item": "jam", "event": None, "qty": 2.0},
    ]
    assert events(frame(rows), fields="users items kinds amounts") == [
        ("7", "tea", "view", 1),
        (None, "jam", None, 2),
    ]


def test_an_event_with_a_kind_needs_no_item(file):
    name = file("user,item,event\nann,,signup\n,,view\n,,\nann,tea,view\n")
    assert events(name) == [("ann", None), ("ann", "tea")]
    assert read(name).notes[1:] == [
        "r.csv: left out 1 row with no user and no item.",
        "Found no item for 1 event.",
    ]


def test_amounts_as_spreadsheets_write_them(file):
    name = file("user;item;qty\n1;2;1,5\n1;2;(2)\n1;2;3-\n1;2;\n1;2;0\n")
    assert events(name, fields="amounts") == [(1.5,), (-2,), (-3,), (1,), (0,)]


def test_a_spreadsheets_count_of_days_gives_whole_seconds(file):
    name = file("user,item,date\n1,2,45352.3854166667\n")
    assert events(name, fields="times") == [(MARCH + 9.25 * 3600,)]


def test_an_item_gets_its_commonest_title(file):
    titles = ["damaged", "", "", "", "Green tea ", "Green tea"]
    rows = "".join(f"ann,T1,{title}\n" for title in titles)
    assert read(file(f"user,sku,description\n{rows}ann,J1,\n")).titles == {"T1": "Green tea"}


def test_several_logs_keep_their_order_and_starts(file):
    one, two = file("user,item\nbo,tea\nbo,tea\n", "1.csv"), file("user,item,event\nann,jam,buy\n")
    assert events(one, two, fields="users kinds") == [("bo", None), ("bo", None), ("ann", "buy")]
    assert read(one, two).starts == [0, 2]
    assert "Import them separately" in refusal(one, INPUTS / "plain.csv")
    assert "Import them separately" in refusal(INPUTS / "plain.csv", one)


def test_one_persons_history_is_matched_by_title(file):
    name = file("Title,Date\nHeat,2024-03-01\nLost,2024-03-01\nheat,2024-03-02\n")
    found = events(name, as_user="me", titles={"6": "Heat (1995)"}, fields="users items times")
    assert found == [("me", "6", MARCH), ("me", "6", MARCH + 86400)]


@pytest.mark.parametrize("written", ["2024-03-01 00:00:00 UTC", "2024-02-29 19:00:00 -0500"])
def test_zoned_times_deep_in_a_log(file, written):
    log = read(file("user,item,time\n" + f"1,2,{written}\n" * 30_000))
    assert set(log.times.tolist()) == {MARCH}
