"""What reaches the LMS's gradebook, and when."""

import shutil
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.utils import timezone
from django.utils.http import http_date
from pylti1p3.service_connector import ServiceConnector

from bayesgrade.service.lti import grades, members, restores
from bayesgrade.service.models import Assignment, Attempt, Decision, Offering, Sending, SentMark
from bayesgrade.service.overviews import class_overviews
from lms import Lms, account
from uploads import attempt, submit

FINAL = "FullyGraded"
ONE, TWO = "learner-1", "learner-2"
both = pytest.mark.parametrize("lms", ["canvas", "moodle"], indirect=True)


@pytest.fixture
def lms(users, request, settings, tmp_path):
    """A service that has started up, and then been linked. Two students have opened an exercise."""
    settings.HOME = tmp_path / "home"
    settings.HOME.mkdir()
    restores.pause_if_restored()
    with Lms(kind=getattr(request, "param", "canvas")) as lms:
        lms.link()
        lms.open(ONE)
        lms.open(TWO)
        yield lms


def override(staff, person, points):
    submit(staff, f"/class/{account(person).username}/bayes.html", override=points)


def hold(is_held=True):
    Assignment.objects.update(is_held=is_held)


def reasons():
    return [unsent.why for unsent in grades.not_arrived(class_overviews())]


def after_the_first_score(monkeypatch, change):
    """The change is made while the service waits for the LMS to answer its first score."""

    def post_and_change(*arguments, **options):
        monkeypatch.setattr(ServiceConnector, "make_service_request", post)
        post(*arguments, **options)
        change()

    post = ServiceConnector.make_service_request
    monkeypatch.setattr(ServiceConnector, "make_service_request", post_and_change)


def test_only_a_new_upload_is_a_new_submission(lms, staff):
    attempt(account(ONE), 3, hours_late=-3)
    lms.sync()
    override(staff, ONE, 4)
    lms.sync()
    assert (lms.score(ONE), lms.submissions[ONE, "bayes"]) == (4, 1)
    Decision.objects.all().delete()
    attempt(account(ONE), 7, hours_late=-2)
    lms.sync()
    assert (lms.score(ONE), lms.submissions[ONE, "bayes"]) == (7, 2)


def test_a_mark_arrives_when_canvas_has_no_attempts_left(lms):
    lms.attempt_limit = 1
    for hours_late, score in [(-3, 3), (-2, 7)]:
        attempt(account(ONE), score, hours_late)
        assert lms.sync() == [(ONE, score, FINAL)]
    assert reasons() == []


def test_a_mark_with_no_upload_is_no_submission(lms, staff):
    override(staff, ONE, 0)
    lms.sync()
    assert (lms.score(ONE), lms.submissions[ONE, "bayes"]) == (0, 0)


@both
def test_a_mark_that_is_no_longer_final_is_cleared(lms):
    attempt(account(ONE), 7, written="Because.")
    lms.sync()
    Assignment.objects.update(written=2)
    lms.sync()
    assert lms.score(ONE) is None
    assert lms.submissions[ONE, "bayes"] <= 1


@pytest.mark.parametrize("lms", ["moodle"], indirect=True)
def test_feedback_typed_in_moodle_lasts_until_the_mark_changes(lms):
    attempt(account(ONE), 7)
    lms.sync()
    lms.feedback[ONE, "bayes"] = "Well done"
    attempt(account(ONE), 3)
    lms.sync()
    assert lms.feedback[ONE, "bayes"] == "Well done"
    attempt(account(ONE), 10)
    lms.sync()
    assert lms.feedback[ONE, "bayes"] is None


@pytest.mark.parametrize(
    ("address", "status", "form"),
    [("scores", 429, "seconds"), ("scores", 503, "date"), ("token", 429, "seconds")],
)
def test_every_mark_waits_as_long_as_the_lms_asks(lms, monkeypatch, address, status, form):
    def send_after(minutes):
        monkeypatch.setattr(timezone, "now", lambda: start + timedelta(minutes=minutes))
        grades.send(class_overviews())

    for person in (ONE, TWO):
        attempt(account(person), 7)
    start = timezone.now()
    wait = "1800" if form == "seconds" else http_date(start.timestamp() + 1800)
    lms.failing, lms.failure = {address}, (status, "Busy", {"Retry-After": wait})
    send_after(0)
    lms.failing = set()
    send_after(29)
    assert lms.requests.count(address) == 1
    send_after(31)
    assert (lms.score(ONE), lms.score(TWO)) == (7, 7)


@both
def test_a_hold_leaves_the_lms_as_it_was_and_the_release_sends_everything(lms, staff):
    attempt(account(ONE), 7)
    lms.sync()
    hold()
    attempt(account(ONE), 10)
    attempt(account(TWO), 3)
    assert (lms.sync(), lms.score(ONE)) == ([], 7)
    hold(False)
    assert lms.sync() == [(ONE, 10, FINAL), (TWO, 3, FINAL)]


@pytest.mark.parametrize("change", ["hold", "new mark", "erase", "unlink", "pause"])
def test_a_change_during_a_pass_stops_the_marks_that_it_outdates(lms, monkeypatch, change):
    def erase():
        Attempt.objects.all().delete()
        User.objects.filter(enrolments__role="student").delete()

    changes = {
        "hold": hold,
        "new mark": lambda: attempt(account(TWO), 10),
        "erase": erase,
        "unlink": members.unlink_all,
        "pause": lambda: Offering.objects.update(is_sending_paused=True),
    }
    for person in (ONE, TWO):
        attempt(account(person), 7)
    after_the_first_score(monkeypatch, changes[change])
    assert lms.sync() == [(ONE, 7, FINAL)]
    assert SentMark.objects.count() == (change not in ("erase", "unlink"))

    hold(False)
    restores.resume()
    lms.sync()
    assert lms.score(TWO) == {"hold": 7, "new mark": 10, "pause": 7}.get(change)


def backup():
    """Returns a function that puts back the uploads, and what is known of the LMS."""
    models = (Attempt, SentMark, Sending)
    rows = [row for model in models for row in model.objects.all()]

    def restore():
        for model in models:
            model.objects.all().delete()
        for row in rows:
            row.save()

    return restore


@pytest.mark.parametrize("where", ["its own home", "a new home", "a copy of its home", "running"])
def test_after_a_restore_nothing_is_sent_until_staff_confirm(lms, settings, tmp_path, where):
    attempt(account(ONE), 7)
    lms.sync()
    restore = backup()
    shutil.copytree(settings.HOME, tmp_path / "a copy of its home")
    (tmp_path / "a new home").mkdir()
    attempt(account(ONE), 10)
    attempt(account(TWO), 3)
    lms.sync()

    restore()
    if (tmp_path / where).exists():
        settings.HOME = tmp_path / where
    for _ in range(0 if where == "running" else 2):  # a second start must not end the pause
        restores.pause_if_restored()
    assert (lms.sync(), restores.is_paused(), reasons()) == ([], True, [grades.PAUSED])

    restores.resume()
    restores.pause_if_restored()
    assert (lms.sync(), reasons()) == ([(ONE, 7, FINAL)], [])
    assert lms.score(TWO) == 3  # the restored database knows nothing of this mark


def test_a_withdrawal_from_before_the_backup_does_not_clear_a_later_mark(lms):
    attempt(account(ONE), 7)
    lms.sync()
    Attempt.objects.all().delete()
    lms.failing = {"scores"}
    lms.sync()
    restore, lms.failing = backup(), set()
    attempt(account(ONE), 10)
    lms.sync()
    restore()
    restores.pause_if_restored()
    restores.resume()
    assert (lms.sync(), lms.score(ONE)) == ([], 10)


def test_a_mark_that_stops_being_final_during_the_pause_is_cleared_afterwards(lms, settings):
    attempt(account(ONE), 7, written="Because.")
    lms.sync()
    (settings.HOME / restores.STAMP_FILE).unlink()
    restores.pause_if_restored()
    Assignment.objects.update(written=2)
    assert (lms.sync(), lms.score(ONE)) == ([], 7)
    restores.resume()
    assert (len(lms.sync()), lms.score(ONE)) == (1, None)


def test_neither_a_restart_nor_a_crash_pauses(lms, monkeypatch):
    attempt(account(ONE), 7)
    lms.sync()
    restores.pause_if_restored()
    attempt(account(ONE), 10)
    with monkeypatch.context() as crashing:
        crashing.setattr(restores, "_store", lambda stamp: 1 / 0)
        for _ in range(2):
            with pytest.raises(ZeroDivisionError):
                lms.sync()
            restores.pause_if_restored()
    assert lms.sync() == [(ONE, 10, FINAL)]


@pytest.mark.parametrize("has_an_lms", [True, False])
def test_a_database_from_an_earlier_version_pauses_only_if_it_has_an_lms(
    users, settings, tmp_path, has_an_lms
):
    settings.HOME = tmp_path
    if has_an_lms:
        with Lms() as lms:
            lms.link()
    restores.pause_if_restored()
    assert restores.is_paused() == has_an_lms
