"""Requests against the ways in which real sites are laid out."""

import textwrap
from datetime import date

import pytest

from orchestrator.changes.yaml import read_yaml
from orchestrator.site import Site, TaskPlanner, assess_site_intent
from tests.support.repos import write_files
from tests.support.sites import ask, refusal

ADD = "Add a project called Tide Tables using rust and Zig"
SUMMARY = "Tide Tables is a project built with Rust and Zig."
DATA = "_data/projects.yml"
COLLECTION = "collections:\n  projects:\n    output: true\n"


@pytest.fixture
def site(tmp_path):
    return lambda files: write_files(tmp_path / "site", {"_config.yml": "title: Test\n", **files})


@pytest.mark.parametrize(
    ("path", "before", "added"),
    [
        (DATA, "- title: Old\n  tags: [Rust]\n", "- title: Tide Tables\n  tags: [Rust, Zig]\n"),
        (
            "_data/projects.yaml",
            "projects:\n  - name: Old\n    desc: Text\n    tech_stack:\n      - Rust\n",
            f"  - name: Tide Tables\n    desc: {SUMMARY}\n    tech_stack:\n      - Rust\n      - Zig\n",
        ),
        (DATA, "- project: Old\n  tools: Rust | C\n", "- project: Tide Tables\n  tools: Rust | Zig\n"),
        (DATA, '- name: "Old"\n  tags: "Rust, C"\n', '- name: "Tide Tables"\n  tags: "Rust, Zig"\n'),
        (DATA, "old:\n  name: Old\n  stack: [Rust]\n", "tide-tables:\n  name: Tide Tables\n  stack: [Rust, Zig]\n"),
        (DATA, "Old:\n  about: Text\n  tags: [Rust]\n", f"Tide Tables:\n  about: {SUMMARY}\n  tags: [Rust, Zig]\n"),
        (
            DATA,
            "- id: 7\n  name: Old\n  url: /work/old/\n  image: /img/old.png\n  tags:\n  - tag: Rust\n",
            "- id: 8\n  name: Tide Tables\n  tags:\n  - tag: Rust\n  - tag: Zig\n",
        ),
        (
            DATA,
            '- index: "09"\n  name: Old\n  descr: Text\n  used:\n  - thing: Rust\n',
            f'- index: "10"\n  name: Tide Tables\n  descr: {SUMMARY}\n  used:\n  - thing: Rust\n  - thing: Zig\n',
        ),
        (
            "_data/cv.yml",
            "jobs:\n- title: Cook\nprojects:\n  title: Work\n  assignments:\n  - title: Old\n    tags: [Rust]\n",
            "  - title: Tide Tables\n    tags: [Rust, Zig]\n",
        ),
    ],
)
def test_a_new_entry_follows_its_neighbours_and_can_be_removed_again(site, path, before, added):
    root = site({path: before})
    assert ask(root, ADD)[1] == {path: before + added}
    assert ask(root, "Remove Tide Tables")[1] == {path: before}


def test_a_site_in_docs_with_only_a_collection_gets_only_a_page(tmp_path):
    page = '---\nlayout: post\ntitle: "Old"\nimg: a.png\nimportance: 2\npermalink: /p/old/\ntags: [Rust]\n---\n'
    page = page.replace("\n", "\r\n")
    files = {"docs/_config.yml": COLLECTION + "collections_dir: all\n", "docs/all/_projects/old.md": page.encode()}
    assessment, changed = ask(write_files(tmp_path, files), ADD)
    front = (
        '---\nlayout: post\ntitle: "Tide Tables"\nimportance: 3\npermalink: /p/tide-tables/\ntags: [Rust, Zig]\n---\n'
    )
    assert changed == {"docs/all/_projects/tide-tables.md": f"{front}\n{SUMMARY}\n".replace("\n", "\r\n")}
    assert "also have img" in assessment.report.warnings[0].message


def test_a_folder_of_data_files_gets_another(site):
    _, changed = ask(site({"_data/projects/old.yml": "title: Old\ntags: [Rust]\n"}), ADD)
    assert changed == {"_data/projects/tide-tables.yml": "title: Tide Tables\ntags:\n  - Rust\n  - Zig\n"}


def test_a_project_goes_into_the_group_of_its_category(site):
    groups = "- category: Games\n  projects:\n  - name: A\n- category: Tools\n  projects:\n  - name: B\n  - name: C\n"
    _, changed = ask(site({DATA: groups}), "Add a project called D in the games category")
    assert changed[DATA] == groups.replace("A\n", "A\n  - name: D\n")


@pytest.mark.parametrize("files", [{}, {DATA: ""}, {DATA: "# none yet\n"}, {DATA: "[]\n"}])
def test_a_missing_or_empty_file_is_created(site, files):
    _, changed = ask(site(files), "Add a project called A")
    assert read_yaml(DATA, changed[DATA].encode()) == [{"name": "A", "status": "active"}]


def test_data_comes_before_the_page_and_a_collection_without_output_is_pointed_out(site):
    root, planner = site({}), TaskPlanner()
    plan = planner.plan_actions(planner.parse_intent(ADD), Site(root))
    assert [action.target for action in plan.actions][-2:] == [DATA, "_projects/tide-tables.md"]
    assert planner.resolve_dependencies(plan.actions[::-1]) == plan.actions
    assert planner.estimate_impact(plan.actions).files_created == 2
    assert "collections.projects.output" in planner.warnings[-1].message
    assert planner.warnings[-1].code == "SITE"


def test_editing_the_config_or_deleting_a_page_is_high_risk(site, example):
    assert ask(site({"_config.yml": "projects:\n- name: Old\n"}), ADD)[0].risk == "high"
    assert ask(example, "Remove Pantry")[0].risks == ["_projects/pantry.md would be deleted"]
    assert ask(example, ADD)[0].risk == "low"


@pytest.mark.parametrize(
    ("files", "request_", "reason"),
    [
        ({DATA: "- name: A\n- name: B\n   tags: x\n"}, ADD, f"{DATA}, line 3"),
        ({"_config.yml": "a: [\n"}, ADD, "_config.yml, line 2"),
        ({DATA: "- name: A\n", "_projects/a.md": "---\na: b: c\n---\n"}, "Remove project A", "_projects/a.md, line 2"),
        ({DATA: "- just\n- words\n"}, ADD, "no list of projects"),
        ({"_data/projects.json": '[{"name": "A"}]'}, ADD, "only YAML"),
        ({DATA: "- name: tide  tables\n"}, ADD, '"tide tables" exists already'),
        ({DATA: "- name: A\n- name: B\n"}, "Rename project A to b", '"B" exists already'),
        ({DATA: "- name: Sky Map\n- name: Sea Map\n"}, "Archive the Map project", '"Sky Map" (_data/projects.yml) or'),
        ({DATA: "- name: A\n- name: A\n"}, "Remove project A", "could be"),
        ({DATA: "- name: Sky Map\n"}, "Remove project Sky", 'Did you mean "Sky Map"'),
        ({DATA: "- name: C++\n"}, "Remove project C", "no project"),
        ({DATA: "- name: A\n  status: done\n"}, "Mark A as done", "nothing to change"),
        ({DATA: "A:\n  about: Text\n"}, "Rename project A to B", "named by its key"),
        ({DATA: "- name: A\n"}, "Set the colour of A to red", 'field "colour"'),
        ({"a.md": "---\n---\nx x\n"}, 'Replace "x" with "y" in a.md', "occurs 2 times"),
        ({"a.md": "---\ntitle: Hi\n---\n"}, "Create a page called hi", "exists already, in a.md"),
    ],
)
def test_what_cannot_be_done_is_named(site, files, request_, reason):
    assert reason in refusal(site(files), request_)


def test_a_project_is_updated_wherever_it_is_listed(site):
    data = "featured:\n- title: Road to Rust\nall:\n- title: Road to Rust\n  tags: C, Go\n  featured: no\n"
    root = site({DATA: data, "_projects/road.md": "---\ntitle: Road to Rust\ntags:\n- Go # why\n---\nText\n"})
    ask(root, "Rename Road to Rust to Path")
    ask(root, "Mark Path as featured")
    _, changed = ask(root, "Update Path to use Zig instead of c")
    assert changed == {
        DATA: "featured:\n- title: Path\nall:\n- title: Path\n  tags: Go, Zig\n  featured: true\n",
        "_projects/road.md": "---\ntitle: Path\ntags:\n- Go # why\n- Zig\n---\nText\n",
    }


def test_a_translation_shares_the_status_but_keeps_its_description(site):
    entry = "- name: A\n  description: {}\n  status: {}\n".format
    root = site({DATA: entry("Old", "new"), "_data/es/projects.yml": entry("Viejo", "new")})
    _, changed = ask(root, "Update project A: set the status to done, description to Better")
    assert changed == {DATA: entry("Better", "done"), "_data/es/projects.yml": entry("Viejo", "done")}


def test_a_page_that_no_entry_claims_is_never_overwritten(site):
    root = site({"_config.yml": COLLECTION, "_projects/tide-tables.md": "notes without front matter"})
    assert "_projects/tide-tables-2.md" in ask(root, ADD)[1]


def test_posts_and_pages_go_where_the_others_are(site):
    root = site(
        {
            "blog/_posts/2020-01-01-old.md": "---\nlayout: single\ntitle: Old\ndate: 2020-01-01 10:00 +0100\n---\n",
            "_pages/cv.md": "---\nlayout: page\ntitle: CV\npermalink: /cv/\n---\n",
        }
    )
    post = f"""\
        ---
        layout: single
        title: Hi
        date: {date.today()}
        ---

        Short.
        """
    assert ask(root, "Write a post called Hi saying Short.")[1] == {
        f"blog/_posts/{date.today()}-hi.md": textwrap.dedent(post)
    }
    assert ask(root, "Add a contact page")[1] == {
        "_pages/contact.md": "---\nlayout: page\ntitle: Contact\npermalink: /contact/\n---\n"
    }


def test_generated_content_keeps_what_was_written_and_is_not_added_twice(example):
    (example / "_projects/pantry.md").unlink()
    assert "Suggests recipes" in ask(example, "Create content for Pantry")[1]["_projects/pantry.md"]
    assert "kitchen. Pantry is a web project" in ask(example, "Describe Pantry")[1][DATA]
    assert "nothing to change" in refusal(example, "Describe Pantry")
    assert "nothing to change" in refusal(example, "Create content for Pantry")


def test_each_listing_keeps_its_own_description_when_one_is_generated(site):
    data = "featured:\n- name: A\n  desc: Short{0}\nall:\n- name: A\n  desc: Much longer{0}\n  tags: [Go]\n".format
    assert ask(site({DATA: data("")}), "Describe project A")[1] == {DATA: data(". A is a project built with Go.")}


def test_a_sites_own_fields_are_searched_and_written_from(site):
    root = site({DATA: "- name: A\n  platform: Android\n  image: /img/a.png\n- name: B\n"})
    assert ask(root, "Find projects about android")[0].answer.splitlines()[0] == "A"
    _, changed = ask(root, "Describe project A")
    assert 'description: "A is a project (platform: Android)."' in changed[DATA]
    assert "No project has status" in ask(root, "Archive project A")[0].report.warnings[0].message


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("Which projects use the React library?", "A: uses React"),
        ("Which projects use Go?", "B: mentions Go"),
        ("Show me projects that are archived", "C: On the go"),
    ],
)
def test_a_question_need_not_use_the_sites_spelling(site, question, answer):
    data = "- name: A\n  tags: [ReactJS]\n- name: B\n  desc: In Go\n- name: C\n  desc: On the go\n  status: archived\n"
    assert ask(site({DATA: data}), question)[0].answer == answer


def test_a_project_named_like_code_can_be_changed(site):
    assert ask(site({DATA: "- name: a\n- name: tide_tables\n"}), "Remove tide_tables")[1] == {DATA: "- name: a\n"}


def test_the_home_page_is_known_by_its_address_and_is_no_model_for_others(site):
    root = site({"_pages/about.md": "---\nlayout: profile\npermalink: /\n---\n"})
    assert list(ask(root, 'Add "Hi" to the home page')[1]) == ["_pages/about.md"]
    assert "layout: page" in ask(root, "Add a contact page")[1]["_pages/contact.md"]


FLAGGED = (
    "- name: A\n  status: Active Development\n  featured: true\n  tags: [Go]\n"
    "- name: B\n  status: Done\n  featured: false\n  tags: [C]\n"
)
GROUPED = "Games:\n- name: Blob\nTools:\n- name: Saw\n- name: Axe\n"


@pytest.mark.parametrize("message", ["Mark A as not featured", "Mark A as unfeatured", "Unfeature A"])
def test_switching_a_flag_off_keeps_the_status(site, message):
    assert ask(site({DATA: FLAGGED}), message)[1] == {DATA: FLAGGED.replace("true", "false")}


def test_a_new_project_can_be_flagged(site):
    _, changed = ask(site({DATA: FLAGGED}), "Add a featured project called Z")
    assert changed[DATA] == FLAGGED + "- name: Z\n  status: Active Development\n  featured: true\n"


def test_a_group_may_be_named_like_a_field(site):
    assert ask(site({DATA: GROUPED}), "List all projects")[0].answer == "Blob\nSaw\nAxe"


def test_a_new_project_was_last_updated_today(site):
    _, changed = ask(site({DATA: "- name: A\n  last_updated: 2020-01-02\n"}), "Add a project called Z")
    assert changed[DATA].endswith(f"Z\n  last_updated: {date.today()}\n")


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("Show featured projects", "A (Go)"),
        ("Show active projects", "A (Go)"),
        ("What is the status of B?", "B\n  status: Done\n  technologies: C"),
        ("Does A use Go?", "A: uses Go"),
        ("Does B use Go?", "B: does not list Go"),
    ],
)
def test_questions_about_flags_and_single_projects(site, question, answer):
    assert ask(site({DATA: FLAGGED}), question)[0].answer == answer


@pytest.mark.parametrize("message", ["Add a project called Hop in Games", "Add a game project called Hop"])
def test_a_category_needs_no_label(site, message):
    assert ask(site({DATA: GROUPED}), message)[1] == {DATA: GROUPED.replace("Tools", "- name: Hop\nTools")}


def test_a_move_between_groups_is_refused_rather_than_faked(site):
    assert "another group" in refusal(site({DATA: GROUPED}), "Move Saw to the Games category")


def test_a_negated_request_about_a_project_is_not_passed_to_the_code(site):
    assert "what not to do" in refusal(site({DATA: GROUPED, "app/main.py": ""}), "Don't remove Saw")


def test_this_project_means_the_code(site):
    assert assess_site_intent(site({DATA: GROUPED, "app/main.py": ""}), "What is this project about?") is None
