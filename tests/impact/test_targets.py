import pytest

from orchestrator.errors import InputError
from orchestrator.impact import ImpactAnalyzer
from tests.support.repos import write_files
from tests.support.shop import SHOP, codes


@pytest.fixture
def shop(tmp_path):
    return write_files(tmp_path / "shop", SHOP)


@pytest.fixture
def analyze(shop):
    analyzer = ImpactAnalyzer(shop)
    return lambda intent, **context: analyzer.analyze_intent(intent, context)


@pytest.mark.parametrize(
    ("intent", "kind", "target", "to"),
    [
        ("Rename add_tax to with_tax", "rename", "shop/prices.py::add_tax", "with_tax"),
        ("RENAME ADD_TAX TO WITH_TAX", "rename", "shop/prices.py::add_tax", "with_tax"),
        ("Rename shop.add_tax to with_tax", "rename", "shop/prices.py::add_tax", "with_tax"),
        ("Rename prices.add_tax to prices.with_tax", "rename", "shop/prices.py::add_tax", "with_tax"),
        ("Rename RATE to TAX_RATE", "rename", "shop/prices.py::RATE", "TAX_RATE"),
        ("Rename total to sum_up", "rename", "shop/cart.py::Cart.total", "sum_up"),
        ("Rename describe in invoice.py to explain", "rename", "shop/invoice.py::describe", "explain"),
        ("Rename the describe method to explain", "rename", "shop/cart.py::Cart.describe", "explain"),
        ("Rename GiftCart.describe to explain", "rename", "shop/cart.py::Cart.describe", "explain"),
        ("Rename rate to tax in add_tax", "rename", "shop/prices.py::add_tax(rate)", "tax"),
        ("Rename the owner argument of Cart to buyer", "rename", "shop/cart.py::Cart.__init__(owner)", "buyer"),
        ("Rename the invoice module to billing", "rename", "shop/invoice.py", "shop/billing.py"),
        ("Rename shop.invoice to shop.money.bills", "rename", "shop/invoice.py", "shop/money/bills.py"),
        ("Move invoice.py into tests", "rename", "shop/invoice.py", "tests/invoice.py"),
        ("Rename the shop package to store", "rename", "shop/__init__.py", "store/__init__.py"),
        ("Move bill to prices.py", "move", "shop/invoice.py::bill", "shop/prices.py"),
        ("Move bill to a new module called billing", "move", "shop/invoice.py::bill", "shop/billing.py"),
        ("Delete shop/checkout.py", "remove", "shop/checkout.py", None),
        ("Deprecate forgotten in favour of bill", "remove", "shop/prices.py::forgotten", "bill"),
        ("Deprecate bill in favour of charge", "rename", "shop/invoice.py::bill", "charge"),
    ],
)
def test_a_request_with_one_target_becomes_a_refactoring(analyze, intent, kind, target, to):
    report = analyze(intent)
    assert [(each.kind, str(each.target), each.to) for each in report.refactorings] == [(kind, target, to)]
    assert report.candidates[0].path == target.partition("::")[0]
    assert report.unsure is None


def test_a_name_that_was_read_in_lower_case_is_pointed_out(analyze):
    [warning] = [each for each in analyze("RENAME ADD_TAX TO WITH_TAX").warnings if each.code == "CASE"]
    assert warning.message == "ADD_TAX is read as shop/prices.py::add_tax"
    assert "CASE" not in codes(analyze("Rename RATE to TAX_RATE"))


def test_an_ambiguous_name_lists_its_candidates_and_plans_nothing(analyze):
    report = analyze("Rename describe to explain")
    assert "shop/cart.py::Cart.describe" in report.unsure
    assert "AMBIGUOUS" in codes(report)
    assert {candidate.path for candidate in report.candidates[:2]} == {"shop/cart.py", "shop/invoice.py"}
    assert (report.refactorings, report.plan.tasks) == ([], [])


def test_a_symbol_as_the_target_settles_a_mistyped_name(analyze):
    report = analyze("Rename add_taxx to with_tax", target="shop/prices.py::add_tax")
    assert [str(each.target) for each in report.refactorings] == ["shop/prices.py::add_tax"]


@pytest.mark.parametrize("target", ["shop/invoice.py", "./shop/invoice.py::describe", "shop.invoice.describe"])
def test_the_target_settles_an_ambiguous_name(analyze, target):
    report = analyze("Rename describe to explain", target=target)
    assert [str(each.target) for each in report.refactorings] == ["shop/invoice.py::describe"]


@pytest.mark.parametrize(
    ("intent", "context", "reason"),
    [
        ("Rename add_tux to with_tax", {}, "Close matches: add_tax"),
        ("Remove addTax", {}, "Close matches: add_tax"),
        ("Delete shop/invoices.py", {}, "Close matches: shop/invoice.py"),
        ("Rename bill in cart.py to charge", {}, "Close matches: shop/invoice.py::bill"),
        ("Rename bill in nowhere.py to charge", {}, "nowhere.py is not in the repository"),
        ("Rename bill to charge and remove nonsense_name", {}, "nonsense_name is not in the repository"),
        ("Rename bill to charge", {"target": "nowhere.py"}, "nowhere.py is not in the repository"),
        ("Rename bill to charge", {"target": "shop/cart.py"}, "but the target is shop/cart.py"),
        ("Rename bill", {}, "no new name"),
        ("Rename bill to class", {}, "not a valid new name"),
        ("Rename bill to 9lives", {}, "not a valid new name"),
        ("Rename bill to bill", {}, "already called"),
        ("Rename bill to describe", {}, "is taken"),
        ("Rename invoice.py to cart.py", {}, "which exists"),
        ("Move bill to ../outside.py", {}, "outside the repository"),
    ],
)
def test_a_refactoring_never_acts_on_a_guess(analyze, intent, context, reason):
    report = analyze(intent, **context)
    assert reason in report.unsure
    assert (report.refactorings, report.plan.tasks) == ([], [])
    assert ("ERR-003" in codes(report)) == ("Close" in reason or "not in" in reason)


@pytest.mark.parametrize(
    "intent",
    [
        "Remove the rounding in Cart.total",
        "Remove items from the cart",
        "Remove add_tax from shop/__init__.py",
        "Rename subtotal to net in Cart.total",
        "Remove whitespace from describe in invoice.py",
        "Rename showBanner to displayBanner",
        "Rename bill to charge and log every call",
        "Remove the rate parameter from add_tax",
    ],
)
def test_what_a_refactoring_cannot_do_alone_is_planned_for_a_coder(analyze, intent):
    report = analyze(intent)
    assert (report.refactorings, report.unsure) == ([], None)
    assert report.plan.tasks
    assert all(task.step is None for task in report.plan.tasks)


def test_a_named_path_comes_before_whatever_the_words_suggest(analyze):
    report = analyze("The tax rate and the rounding of cents are wrong in checkout.py")
    assert report.candidates[0].path == "shop/checkout.py"
    assert report.classification.target_module == "shop.checkout"
    assert report.classification.target_package == "shop"


@pytest.mark.parametrize(
    "intent",
    [
        "Log the amount in checkout.py, like invoice.py does",
        "Log the amount in checkout.py\n\nI first tried invoice.py",
        "Log the amount in checkout.py but don't touch invoice.py",
        'checkout.py crashes\nTraceback (most recent call last):\n  File "shop/invoice.py", line 5, in bill',
    ],
)
def test_a_path_that_is_only_mentioned_is_no_target(analyze, intent):
    assert [target.path for target in analyze(intent).targets] == ["shop/checkout.py"]


def test_a_name_defined_once_is_the_target_unless_it_is_only_the_means(analyze):
    assert [str(target) for target in analyze("Make GiftCart use add_tax").targets] == ["shop/cart.py::GiftCart"]


def test_a_failing_test_brings_in_the_code_it_tests(analyze):
    assert {target.path for target in analyze("Fix the failing tax test in test_prices.py").targets} == {
        "tests/test_prices.py",
        "shop/prices.py",
    }


def test_no_other_file_stands_in_for_one_that_is_named_and_missing(analyze):
    report = analyze("Fix the tax rounding in price.py")
    assert (report.targets, report.plan.tasks) == ([], [])
    assert "Close matches: shop/prices.py" in report.warnings[0].message


def test_a_missing_name_in_an_open_intent_is_reported_with_close_matches(analyze):
    assert "add_tax" in next(
        w.message for w in analyze("Fix the rounding in add_taxes").warnings if w.code == "ERR-003"
    )


def test_dependents_of_an_unread_language_are_said_to_be_unknown(analyze):
    assert "UNSUPPORTED" in codes(analyze("Make web/banner.kt fade in"))


def test_each_call_sees_the_current_files(shop, analyze):
    assert analyze("Rename shout to yell").unsure
    write_files(shop, {"shop/voice.py": "def shout():\n    pass\n"})
    assert analyze("Rename shout to yell").refactorings[0].target.path == "shop/voice.py"


def test_a_blank_intent_is_refused(analyze):
    with pytest.raises(InputError, match="Intent text is required") as raised:
        analyze(" \n")
    assert raised.value.code == "ERR-001"


def test_a_long_intent_is_cut_with_a_warning(analyze):
    report = analyze("Fix checkout.py\n" + "more words " * 2000)
    assert (len(report.intent), codes(report)[0]) == (10_000, "ERR-002")


def test_a_meaningless_intent_is_flagged_for_review(analyze):
    report = analyze("qwzx vbnk")
    assert report.classification.type == "FEATURE"
    assert {"ERR-003", "ERR-005", "ERR-015"} <= set(codes(report))


def test_a_bad_context_names_its_key(analyze):
    with pytest.raises(InputError, match="max_tasks"):
        analyze("Fix checkout.py", max_tasks=0)


@pytest.mark.parametrize("module", ["shop.invoice", "shop/invoice.py", "invoice"])
def test_dependencies_of_a_module_by_any_of_its_names(shop, module):
    scope = ImpactAnalyzer(shop).analyze_dependencies(module)
    assert (scope.target_module, scope.upstream_dependencies) == ("shop.invoice", ["shop/checkout.py"])
    assert "shop/prices.py" in scope.downstream_dependencies


@pytest.mark.parametrize("intent", ["Rename showBanner to drawHeader", "Rename web/banner.kt to web/header.kt"])
def test_a_rename_in_an_unread_language_has_unknown_impact_and_no_missing_name(analyze, intent):
    report = analyze(intent)
    assert [target.path for target in report.targets] == ["web/banner.kt"]
    assert "UNSUPPORTED" in codes(report)
    assert "ERR-003" not in codes(report)
    assert report.scope.severity == "MEDIUM"


def test_a_script_without_a_suffix_that_names_the_target_is_reported(shop, analyze):
    assert analyze("Remove forgotten").scope.severity == "LOW"
    write_files(shop, {"bin/tidy": "#!/usr/bin/env python3\nfrom shop.prices import forgotten\n"})
    report = analyze("Remove forgotten")
    assert any(warning.message.startswith("bin/tidy may use") for warning in report.warnings)
    assert report.scope.severity == "MEDIUM"


@pytest.mark.parametrize(
    "intent",
    [
        "Revert: Remove forgotten",
        "Never: delete forgotten",
        "Bug: remove forgotten",
        "Rename bill to charge and then rename charge to invoice_for",
    ],
)
def test_what_is_not_plainly_an_order_is_left_to_a_model(analyze, intent):
    report = analyze(intent)
    assert (report.refactorings, report.unsure) == ([], None)


@pytest.mark.parametrize(
    ("intent", "context", "doubt"),
    [
        ("Never delete forgotten", {}, "what not to do"),
        ("Do not rename bill to charge", {}, "what not to do"),
        ("Rename add_tax to tax and forgotten to tax", {}, "cannot both become tax"),
        ("Remove forgotten, rename forgotten to lost", {}, "both removes and keeps"),
        ("Fix the tax", {"target": "nowhere.py"}, "nowhere.py is not in the repository"),
    ],
)
def test_nothing_is_planned_for_an_intent_that_cannot_be_followed(analyze, intent, context, doubt):
    report = analyze(intent, **context)
    assert doubt in report.unsure
    assert (report.targets, report.plan.tasks) == ([], [])


def test_a_deprecation_stops_no_package_from_importing(analyze):
    assert not [file for file in analyze("Deprecate add_tax").files if "cannot be imported" in file.reason]


def test_the_only_object_of_a_short_order_is_a_name(analyze):
    report = analyze("Make pay faster")
    assert [str(target) for target in report.targets] == ["shop/checkout.py::pay"]
    assert report.candidates[0].reason == "named"


def test_a_reason_does_not_take_part_of_a_name_for_the_whole(analyze):
    reasons = [candidate.reason for candidate in analyze("The roundTripTax is off").candidates]
    assert any("part of roundTripTax" in reason for reason in reasons)
    assert not any("contains roundTripTax" in reason for reason in reasons)


def test_renaming_a_package_reaches_the_importers_of_its_modules(analyze):
    report = analyze("Rename the shop package to store")
    assert "tests/test_prices.py" in report.scope.upstream_dependencies
    assert "tests/test_prices.py" in [site.path for site in report.breaking_changes[0].call_sites]


def test_renaming_a_field_reaches_the_calls_that_pass_it_by_name(tmp_path):
    files = {
        "model.py": "@dataclass\nclass Point:\n    across: int\n",
        "named.py": "from model import Point\nPoint(across=1)\n",
        "placed.py": "from model import Point\nacross = Point(1)\n",
    }
    report = ImpactAnalyzer(write_files(tmp_path / "repo", files)).analyze_intent("Rename Point.across to x")
    assert report.scope.upstream_dependencies == ["named.py"]
    assert [(site.path, site.line) for site in report.breaking_changes[0].call_sites] == [("named.py", 2)]
    assert {path for task in report.plan.tasks for path in task.target_files} == {"model.py", "named.py"}
