import json

import pytest

from tests.classroom.coursework import CLASS, comment_on, read_csv, review, run, write_feedback, write_files
from tests.editors.needs import need_module, need_program

MARKUP = "<img src=x onerror=alert(1)>"
HOSTILE = f"text = '😀</script>{MARKUP}'\r\nother = 1\r\nprint('😀', text, other + 1)\r\n"


@pytest.fixture(scope="module")
def browser():
    program = need_program("chromium")
    with need_module("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture(scope="module")
def folder(tmp_path_factory, tiny_bundle):
    folder = write_files(tmp_path_factory.mktemp("report") / "class", CLASS | {f"{MARKUP}.py": HOSTILE})
    review(folder, tiny_bundle, "-k", 4, "--min-confidence", 0)
    return folder


@pytest.fixture
def visit(browser, folder):
    """Opens a tab of one offline profile, in which nothing may fail, pop up or be fetched."""
    context, trouble = browser.new_context(offline=True), []

    def visit(path=None):
        page = context.new_page()
        for event in ("pageerror", "console", "dialog"):
            page.on(event, lambda happening: trouble.append(happening))
        page.on("request", lambda request: request.is_navigation_request() or trouble.append(request.url))
        page.goto((path or folder.with_name("class-review") / "review.html").as_uri())
        return page

    yield visit
    context.close()
    assert trouble == []


def export(page, path):
    with page.expect_download() as download:
        page.click("#export")
    download.value.save_as(path)
    return path


def test_a_draft_survives_the_tab_and_reaches_whom_the_page_says(visit, folder, tmp_path):
    page = visit()
    page.fill("textarea", f"Try `max`. {MARKUP}")
    page.close()
    page = visit()
    assert page.input_value("textarea") == f"Try `max`. {MARKUP}"
    promised = page.locator(".comment .people").first.locator("button").all_inner_texts()
    run("feedback", export(page, tmp_path / "feedback.json"), folder, "--out", tmp_path)
    reached = [row["student"] for row in read_csv(tmp_path / "gradebook.csv") if row["feedback"]]
    assert sorted(promised) == reached == ["Ada Byron", "Bo Chen", "Cy Diaz"]

    page.fill("input[type=range]", "1")
    assert sorted(page.locator(".comment .people").first.locator("button").all_inner_texts()) == reached[:2]


def test_two_tabs_do_not_undo_each_other(visit):
    first, second = visit(), visit()
    first.fill("textarea", "One.")
    second.wait_for_selector("text=1 comment,")
    second.click("text=Cluster 1")
    second.fill("textarea", "One. Two.")
    need_module("playwright.sync_api").expect(first.locator("textarea")).to_have_value("One. Two.")


def test_importing_adds_to_the_drafts_and_a_bad_file_changes_nothing(visit, folder, tmp_path):
    page = visit()
    page.fill("textarea", "Mine.")
    theirs = write_feedback(tmp_path / "theirs.json", comment_on(folder, "Di Evans", "Theirs."))
    page.set_input_files("#import-file", [theirs, write_files(tmp_path, {"bad.json": "{"}) / "bad.json"])
    assert page.inner_text("#problem:visible") == "bad.json is not a feedback file."
    page.click("nav >> text=Feedback")
    page.click("text=Theirs.")
    page.fill("textarea", "Theirs, edited.")
    page.set_input_files("#import-file", theirs)
    page.wait_for_selector("#detail >> text=Cluster 1:")
    exported = json.loads(export(page, tmp_path / "all.json").read_text())
    assert [comment["text"] for comment in exported["comments"]] == ["Mine.", "Theirs, edited."]


def test_next_terms_report_starts_from_old_feedback(visit, folder, tmp_path, tiny_bundle):
    old = write_feedback(tmp_path / "old.json", comment_on(folder, "Ada Byron", "Try `max`."))
    new = write_files(tmp_path / "new", {"a.py": CLASS["Cy Diaz.py"], "b.py": CLASS["Di Evans.py"]})
    review(new, tiny_bundle, "--feedback", old)
    assert (
        visit(tmp_path / "new-review/review.html").inner_text("#saved")
        == "1 comment, reaching 1 of 2 students"
    )


def test_the_map_leads_to_code_that_stays_text(visit, folder):
    summary = json.loads((folder.with_name("class-review") / "review.json").read_text())
    hostile = next(each for each in summary["submissions"] if each["student"] == MARKUP)
    page = visit()
    page.click(f"circle[data-rank='{hostile['rank']}']")
    assert page.inner_text("h2") == MARKUP
    lines = HOSTILE.splitlines()
    assert page.locator(".line").all_text_contents() == lines
    found = {lines[f["line"] - 1][f["column"] - 1 : f["end_column"] - 1] for f in hostile["findings"]}
    assert set(page.locator(".found").all_text_contents()) == found != set()
    for tab in ("Ranking", "Mistakes", "Feedback", "Files"):
        page.click(f"nav >> text={tab}")
        assert MARKUP in page.inner_text("#list")
        assert page.locator("img").count() == 0


def test_the_quiz_marks_answers(visit, folder, tmp_path):
    comments = comment_on(folder, "Ada Byron", "A loop."), comment_on(folder, "Di Evans", "Sorting.")
    feedback = write_feedback(tmp_path / "feedback.json", *comments)
    run("feedback", feedback, folder, "--out", tmp_path, "--quiz", tmp_path / "quiz.html")
    page = visit(tmp_path / "quiz.html")
    number = 1 + page.locator("li").all_inner_texts().index("Sorting.")
    for menu in page.locator("select").all():
        menu.select_option(str(number))
    page.click("#check")
    assert page.inner_text("#score") == "1 of 2 right"
    assert page.locator("fieldset", has_text="sorted").locator("output").inner_text() == "Right"
