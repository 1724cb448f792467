import pytest

from orchestrator.changes.actions import folder_reader, outcome
from orchestrator.changes.refactorings import refactor
from orchestrator.errors import InputError
from orchestrator.impact import FunctionInterface, ImpactAnalyzer, InterfaceContract, InterfaceVerifier
from tests.support.breaks import compare, named, sites
from tests.support.repos import write_files

SHOP = {
    "shop/__init__.py": "from shop.users import UserService, greet\n",
    "shop/users.py": """
        LIMIT = 3


        class UserService:
            def __init__(self, store=None):
                self.store = store

            def getUser(self, key, fresh=False):
                return _clean(key)

            def close(self):
                return None


        class CachedService(UserService):
            def close(self):
                return True

            def getUser(self, key, fresh=False, ttl=0):
                return key


        def greet(name, *, loud=False) -> str:
            return name


        def unused() -> UserService:
            return UserService()


        def _clean(key):
            return key
        """,
    "app.py": """
        from shop.users import LIMIT, UserService, greet

        UserService(store=LIMIT).getUser(1)
        UserService().getUser(1, fresh=True)
        greet("a")
        """,
}


@pytest.fixture
def shop(tmp_path):
    return write_files(tmp_path / "repo", SHOP)


def predict(shop, intent):
    verifier = InterfaceVerifier(shop)
    return verifier.predict_changes(intent, verifier.extract_contract("shop/users.py"))


@pytest.mark.parametrize("module", ["shop/users.py", "shop.users"])
def test_a_contract_has_the_public_methods_parameters_and_return_types(shop, module):
    contract = InterfaceVerifier(shop).extract_contract(module)
    assert contract.functions[0] == FunctionInterface(name="greet", parameters=["name", "loud"], return_type="str")
    assert [function.name for function in contract.functions] == ["greet", "unused"]
    assert (contract.classes[0].public_methods, contract.classes[0].attributes) == (["getUser", "close"], ["store"])


def test_an_unknown_module_has_no_contract(shop):
    with pytest.raises(InputError, match="Module not indexed"):
        InterfaceVerifier(shop).extract_contract("shop/nothing.py")


def test_removing_a_method_is_critical_and_deprecation_is_suggested(shop):
    (change,) = changes = predict(shop, "Remove deprecated getUser method from UserService")
    assert (change.type, change.entity, change.severity) == ("REMOVED", "UserService.getUser", "CRITICAL")
    assert sites(change) == ["app.py:3", "app.py:4"]
    verdict = InterfaceVerifier(shop).verify_compatibility(changes)
    assert not verdict.is_compatible
    assert "Deprecate" in verdict.suggestions[0]


@pytest.mark.parametrize(
    ("intent", "expected"),
    [
        ("Rename greet to welcome", ["RENAMED shop/users.py greet"]),
        ("Make greet async", ["SIGNATURE_CHANGE shop/users.py greet"]),
        ("Add a required parameter title to greet", ["SIGNATURE_CHANGE shop/users.py greet"]),
        ("Add an optional parameter title to greet", []),
        ("Don't remove greet, deprecate it", []),
        ("Remove CachedService.close", []),
        ("Remove CachedService.getUser", ["SIGNATURE_CHANGE shop/users.py CachedService.getUser"]),
        ("Remove getUser from OrderService", []),
        ("Fix the crash in greet", []),
    ],
)
def test_an_intent_predicts_only_what_it_breaks(shop, intent, expected):
    assert named(predict(shop, intent)) == expected


def test_removing_a_parameter_lists_the_calls_that_pass_it(shop):
    assert sites(predict(shop, "Remove the fresh parameter from UserService.getUser")[0]) == ["app.py:4"]


def test_a_contract_from_elsewhere_can_be_judged_by_the_words_alone(shop):
    contract = InterfaceContract(module_path="other.py", functions=[FunctionInterface(name="load", parameters=[])])
    assert named(InterfaceVerifier(shop).predict_changes("Rename load to read", contract)) == ["RENAMED other.py load"]


def test_a_name_that_becomes_private_is_renamed(shop):
    assert named(predict(shop, "Make `unused` private")) == ["RENAMED shop/users.py unused"]


REFACTORINGS = [
    "Rename greet to welcome",
    "Rename UserService to Accounts",
    "Rename UserService.close to shut",
    "Rename UserService.store to backend",
    "Rename LIMIT to MOST",
    "Rename _clean to _tidy",
    "Rename the parameter fresh of UserService.getUser to reload",
    "Rename the parameter store of UserService.__init__ to backend",
    "Rename shop/users.py to shop/people.py",
    "Move greet to shop/words.py",
    "Remove unused from shop/users.py",
]


def carry_out(shop, intent, deprecate):
    report = ImpactAnalyzer(shop).analyze_intent(intent, {"deprecate": deprecate})
    assert report.refactorings
    files = outcome(refactor(shop, report.refactorings)[0], folder_reader(shop))
    real = compare(shop.parent, SHOP, {path: file and file.content for path, file in files.items()})
    return named(report.breaking_changes), named(real.breaking_changes)


@pytest.mark.parametrize("intent", REFACTORINGS)
def test_a_refactoring_breaks_exactly_what_was_predicted(shop, intent):
    predicted, real = carry_out(shop, intent, deprecate=False)
    assert predicted == real
    assert bool(real) == ("_clean" not in intent)


@pytest.mark.parametrize("intent", REFACTORINGS)
def test_a_deprecating_refactoring_breaks_nothing(shop, intent):
    assert carry_out(shop, intent, deprecate=True) == ([], [])
