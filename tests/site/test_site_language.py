import pytest

from orchestrator.errors import InputError, VolksError
from orchestrator.site import Site, TaskPlanner, assess_site_intent
from tests.support.sites import EXAMPLE, ask, refusal

TIDES = {"name": "Tide Tables", "technologies": ["Rust", "WebAssembly"]}
ARCHIVED = {"name": "Pantry", "fields": {"status": "archived"}}
DOCKER = {"name": "Pantry", "technologies": ["Docker"]}

PHRASES = {
    "ADD_PROJECT": {
        "Add a new project called Tide Tables using Rust and WebAssembly": TIDES,
        "please create a project named “Tide Tables” with Rust, WebAssembly.": TIDES,
        "I'd like to add Tide Tables to my portfolio, built with Rust & WebAssembly": TIDES,
        "Add a project to my site called Tide Tables. It uses Rust and WebAssembly.": TIDES,
        "New project: Tide Tables (Rust, WebAssembly)": TIDES,
        "Add a Rust project called Tides to my portfolio": {"name": "Tides", "labels": ["Rust"]},
        "Add Tide Tables as a project using Rust/WebAssembly": TIDES,
        "Can you add the project Tide Tables (Rust, WebAssembly) to the site?": TIDES,
        "create a new project": {},
        "New project about tide prediction using Go": {"name": "Tide prediction", "technologies": ["Go"]},
        "Add a project called Doctors without Borders": {"name": "Doctors without Borders"},
        "Add a project called X using CI/CD AND the Maps API": {"name": "X", "technologies": ["CI/CD", "Maps API"]},
        "Add a project called X, a chat with text and the status of each friend": {
            "name": "X",
            "fields": {"description": "a chat with text and the status of each friend"},
        },
        'Add a project called X with Elm, description "Fast.", github: https://github.com/a/x': {
            "name": "X",
            "technologies": ["Elm"],
            "fields": {"description": "Fast.", "url": "https://github.com/a/x"},
        },
        "Add a project called X with a link to https://example.com": {
            "name": "X",
            "fields": {"url": "https://example.com"},
        },
        "Add a project called Tools for Thought": {"name": "Tools for Thought"},
        "Add a project called Cooking with Gas in Go": {"name": "Cooking with Gas", "technologies": ["Go"]},
        "Add a project called Search and Replace": {"name": "Search and Replace"},
        "Add a project called Don't Starve": {"name": "Don't Starve"},
        'Add a project called "never delete the project using C"': {"name": "never delete the project using C"},
        "Add a project called X using Ruby on Rails, Node.js and C++.": {
            "name": "X",
            "technologies": ["Ruby on Rails", "Node.js", "C++"],
        },
        "Add a project called X that predicts tides using old maths, written in Rust, in the tools category": {
            "name": "X",
            "technologies": ["Rust"],
            "fields": {"description": "predicts tides using old maths", "category": "tools"},
        },
        "Add a project called X, status: beta, url: https://example.com/x": {
            "name": "X",
            "fields": {"status": "beta", "url": "https://example.com/x"},
        },
    },
    "UPDATE_PROJECT": {
        "Set the status of Pantry to archived": ARCHIVED,
        "Update project Pantry status to archived": ARCHIVED,
        "Change Pantry's status to archived.": ARCHIVED,
        "Mark the Pantry project as archived": ARCHIVED,
        "Update the Pantry project: set status to archived and add Docker": ARCHIVED | DOCKER,
        "Update the Pantry project to archived": ARCHIVED,
        "Mark Pantry archived": ARCHIVED,
        "Add Docker to Pantry": DOCKER,
        "Pantry now uses Docker": DOCKER,
        "Update Pantry so it no longer uses SQLite": {"name": "Pantry", "dropped_technologies": ["SQLite"]},
        "Edit my project Pantry and add Docker to its technologies": DOCKER,
        "Modify project Pantry to use Docker instead of SQLite": DOCKER | {"dropped_technologies": ["SQLite"]},
        "Remove SQLite from the Pantry project": {"name": "Pantry", "dropped_technologies": ["SQLite"]},
        "Rename Star Atlas to Road to Mars": {"name": "Star Atlas", "fields": {"name": "Road to Mars"}},
        "Change the description of Pantry to Do not waste food.": {
            "name": "Pantry",
            "fields": {"description": "Do not waste food."},
        },
    },
    "REMOVE_PROJECT": {
        "Remove Pantry": {"name": "Pantry"},
        "Remove the project Pantry because it is old": {"name": "Pantry"},
        'Take down my project "Star Atlas"': {"name": "Star Atlas"},
        "Can you delete the Foo project from the site?": {"name": "Foo"},
        "Remove Foo from my portfolio": {"name": "Foo"},
    },
    "ADD_CONTENT": {
        "Write a post about learning Rust": {"kind": "post", "fields": {"description": "learning Rust"}},
        "Write an article on testing in Go": {"kind": "post", "fields": {"description": "testing in Go"}},
        "Create a post titled Tips for using Rust": {"kind": "post", "name": "Tips for using Rust"},
        "Add a contact page": {"kind": "page", "name": "contact"},
        "Create a page called FAQ saying Ask, using mail.": {"kind": "page", "name": "FAQ", "text": "Ask, using mail."},
        "Write a post titled Hi, tagged meta\n\nOne.\n\nTwo.": {
            "kind": "post",
            "name": "Hi",
            "technologies": ["meta"],
            "text": "One.\n\nTwo.",
        },
    },
    "UPDATE_CONTENT": {
        'Add "I bake." to the about page': {"kind": "page", "name": "about", "text": "I bake."},
        "Update the post Drawing the sky with: More.": {"kind": "post", "name": "Drawing the sky", "text": "More."},
        "Change the About page to say Hi.": {"kind": "page", "name": "About", "text": "Hi.", "replaces_body": True},
        "Add content to the Pantry project: More.": {"name": "Pantry", "text": "More."},
        'Modify the page About to add "Hi"': {"kind": "page", "name": "About", "text": "Hi"},
        "Edit the About page: change the title to Me": {"kind": "page", "name": "About", "fields": {"title": "Me"}},
        "Change the title of about.md to Me": {"name": "about.md", "fields": {"title": "Me"}},
    },
    "SEARCH_PROJECTS": {
        "Find projects about cooking": {"query": "cooking"},
        "Show me web projects that use React Native": {"labels": ["web"], "technologies": ["React Native"]},
        "Do I have any projects about hiking?": {"query": "hiking"},
    },
    "QUERY_GRAPH": {
        question: {"query": question}
        for question in (
            "What projects use C++?",
            "Show projects related to Pantry",
            "similar projects",
            "projects with the same stack",
        )
    },
    "GENERATE_CONTENT": {
        "Write a description for the Star Atlas project": {"name": "Star Atlas"},
        "Create content for Pantry": {"name": "Pantry", "kind": "post"},
    },
}


class Model:
    def __init__(self, **answer):
        self.answer = answer

    def extract(self, text, fields):
        if not self.answer:
            raise VolksError("no connection")
        return self.answer


@pytest.mark.parametrize(("kind", "phrase"), [(kind, phrase) for kind in PHRASES for phrase in PHRASES[kind]])
def test_a_request_is_understood(kind, phrase):
    intent = TaskPlanner().parse_intent(phrase, Site(EXAMPLE))
    assert (intent.type, intent.entities.model_dump(exclude_defaults=True)) == (kind, PHRASES[kind][phrase])


@pytest.mark.parametrize(
    ("phrase", "reason"),
    [
        ("don't delete the project Pantry", "what not to do"),
        ("Please do not add a project called Foo", "what not to do"),
        ("I don’t want to remove Pantry", "what not to do"),
        ("Add a project called Foo but don't publish it", "what not to do"),
        ("Show projects that don't use Rust", "what not to do"),
        ("Add a project called Foo and remove the project Pantry", "one at a time"),
        ("Add a project called Foo using Rust, not Go", "what not to do"),
        ("Add a project called Foo using Rust and set its status to done", "one at a time"),
        ("Should I delete the Pantry project?", "not a request"),
        ("Add screenshots to the Pantry project", "not a request"),
        ("Update the About page with my new job", "not a request"),
        ("Make me a sandwich", "not a request"),
        pytest.param("change the " + "a to of project " * 5000, "at most", id="long"),
    ],
)
def test_an_unknown_or_negated_request_changes_nothing_and_shows_what_can_be_asked(phrase, reason):
    shown = refusal(EXAMPLE, phrase)
    assert reason in shown
    assert "Add a project called NAME" in shown


def test_confidence_grows_with_what_was_found():
    phrases = ["Hello", "Add a project", "Add a project called X", "Add a project called X using Go"]
    scores = [TaskPlanner().parse_intent(phrase).confidence for phrase in phrases]
    assert scores == sorted(set(scores))


def test_patterns_can_be_replaced():
    planner = TaskPlanner({"ADD_PROJECT": [r"showcase"], "REMOVE_PROJECT": [r"^retire {project}$"]})
    assert planner.parse_intent("Showcase Tide Tables using Rust").entities.name == "Tide Tables"
    assert planner.parse_intent("Retire the Pantry project").entities.name == "Pantry"
    assert planner.parse_intent("Never showcase Tide Tables").type == "UNKNOWN"
    assert planner.parse_intent("Add a project called X").type == "UNKNOWN"


@pytest.mark.parametrize("patterns", [{"ADD_PROJECT": ["("]}, {"ADD": ["x"]}])
def test_a_bad_pattern_is_reported(patterns):
    with pytest.raises(InputError):
        assess_site_intent(EXAMPLE, "Remove Pantry", extra_patterns=patterns)


def test_a_model_may_find_a_name_but_not_invent_one():
    request = "Add a project for my Tide Tables experiment"
    assert TaskPlanner(extractor=Model(name="Tide Tables")).parse_intent(request).entities.name == "Tide Tables"
    for model in (Model(name="Ocean Watch"), Model(name=["Tide"]), Model()):
        assert TaskPlanner(extractor=model).parse_intent(request).entities.name is None


def test_a_model_writes_descriptions_and_the_fields_stand_in_when_it_fails(example):
    _, files = ask(example, "Generate a description for Pantry", Model(description="Cooks: with\n{{ scraps }}"))
    assert '  description: "Cooks: with {{ scraps }}"\n' in files["_data/projects.yml"]
    assessment, files = ask(example, "Generate a description for Ledger Lite", Model())
    assert "Ledger Lite is a tools project built with Rust and SQLite." in files["_data/projects.yml"]
    assert "no connection" in assessment.report.warnings[0].message
