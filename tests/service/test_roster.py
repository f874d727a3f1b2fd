import pytest
from django.contrib.auth.models import User

from bayesgrade.service.models import Extension
from bayesgrade.service.people import enrolment_of, section_of
from uploads import attempt, client_of, fields_of, file, import_roster, text_of


@pytest.fixture
def imported(users):
    def imported(content):
        page = import_roster(client_of(users["marker"]), content)
        new = User.objects.exclude(username__in=users).order_by("username")
        return {user.username: user.get_full_name() for user in new}, page.text

    return imported


@pytest.mark.parametrize(
    "content",
    [
        "username,name\ns3,Zoë Three\ns4,Four\n",
        "\ufeffList;\r\n\r\nUser name ; Name\r\n s3 ;Zoë  Three\r\n;\r\ns4;Four\r\nSTUDENT_1;x",
        "Login\tFirst name\tSurname\ns3\tZoë\tThree\ns4\tFour\t\ns4\tFour\t\n".encode("utf-16"),
        "Student,ID,SIS User ID,SIS Login ID,Section,Quiz (1)\n    Points Possible,,,,,10\n"
        'Zoë Three,3,,s3,A,\nFour,4,,s4,A,\n"Student, Test",9,,abc,A,\n',
    ],
)
def test_rosters_as_people_save_them(imported, content):
    assert imported(content)[0] == {"s3": "Zoë Three", "s4": "Four"}
    assert not User.objects.get(username="s3").has_usable_password()


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("name\nThree\n", "needs a column headed username or email"),
        ("username\n", "lists no students"),
        ("username,name\ns3,Three\ns 4,Four\n", "row 3"),
        ("username,name\ns3,Three\nS3,Four\n", "two students have the name"),
        ("username,name\ns3,Three, Student\n", "too many values"),
        ("username,email\ns3,a@example.org\ns3,b@example.org\n", "two students have the name"),
        ("username,email\ns3,nowhere\n", "valid email"),
        (b"PK\3\4", "is a workbook"),
    ],
)
def test_a_faulty_roster_adds_nobody(imported, content, said):
    added, page = imported(content)
    assert (added, said in page) == ({}, True)


def test_an_address_may_have_an_apostrophe(imported):
    assert imported("email\ns'3@example.org\n")[0] == {"s'3@example.org": ""}


def test_links_are_listed_for_those_who_have_not_joined_and_names_stay_text(users, imported):
    imported("First name,Last name,Email address\n=1+1,Three,s3@example.org\n")
    table = client_of(users["marker"]).post("/class/invitations.csv").getvalue().decode()
    (row,) = table.splitlines()[1:]
    assert row.startswith("s3@example.org,'=1+1 Three,s3@example.org,http://testserver/invitation/")


def test_a_roster_may_have_as_many_students_as_the_limit(imported, monkeypatch):
    monkeypatch.setattr("bayesgrade.service.roster.MOST", 2)
    assert "limit of 2 rows" in imported("username\na\nb\nc\n")[1]
    assert len(imported("username\na\nb\n")[0]) == 2


def test_a_blank_login_is_named_and_the_rest_come_in_with_their_sections(users):
    roster = "username,name,section\ns3,Three,A\n,Four,A\ns3,Three,B\n"
    page = client_of(users["marker"]).post("/class/roster", file(roster, "class.csv")).text
    assert "left out: row 3 (Four)" in page
    import_roster(client_of(users["marker"]), roster)
    assert section_of(User.objects.get(username="s3")) == "A, B"


def test_an_import_first_shows_who_would_join_leave_and_return(users, staff):
    def preview(roster):
        return text_of(staff.post("/class/roster", file(roster, "class.csv")))

    def marks():
        return staff.get("/class/grades.csv").getvalue().decode()

    attempt(users["student_1"], 7)
    shown = preview(without := "username\nstudent_2\ns3\n")
    assert (
        "1 would join s3 0 would return 1 are not in the file, and could leave student_1" in shown
    )
    assert User.objects.count() == 4
    assert import_roster(client_of(users["marker"]), without, action="remove").status_code == 403
    import_roster(staff, without)
    assert "student_1" in marks()
    import_roster(staff, without, action="remove")
    assert ("student_1" in marks(), client_of(users["student_1"]).get("/").status_code) == (
        False,
        302,
    )

    again = without + "STUDENT_1\nmarker\n"
    assert "1 would return student_1" in preview(again)
    import_roster(staff, again)
    assert "student_1,bayes,graded,7" in marks()
    assert client_of(users["student_1"]).get("/").status_code == 200
    assert enrolment_of(users["marker"]).role == "marker"


def test_an_import_does_only_what_its_page_showed(users, staff):
    fields = fields_of(staff.post("/class/roster", file("username\nstudent_1\n", "a.csv")).text)
    import_roster(staff, "username\ns3\n")
    assert (
        "Nothing was done"
        in staff.post("/class/roster/confirm", fields | {"action": "remove"}).text
    )
    assert enrolment_of(User.objects.get(username="s3")).is_present


def test_canvas_ids_name_extensions_and_numbers_reach_the_exports(users, staff):
    import_roster(
        staff, "Student,ID,SIS User ID,SIS Login ID,Section\nOne,101,=007,student_1,Lab A\n"
    )
    policy = '[[extensions]]\nstudent = "101"\ndays = 2\n'
    assert staff.post("/class/policy", file(policy, "policy.toml")).status_code == 302
    assert Extension.objects.get().student == users["student_1"]
    User.objects.filter(username="student_1").update(email="one@example.org")
    attempt(users["student_1"], 7)
    for table in ("grades.csv", "marks-by-task.csv"):
        assert ",'=007,one@example.org,Lab A" in staff.get(f"/class/{table}").getvalue().decode()
