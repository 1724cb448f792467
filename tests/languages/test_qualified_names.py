import pytest

from orchestrator.impact import ImpactAnalyzer
from tests.support.samples import SAMPLES


@pytest.mark.parametrize(
    ("language", "written", "role"),
    [
        ("rust", "Cart::total", "method"),
        ("rust", "cart::discount", "function"),
        ("go", "cart.Discount", "function"),
        ("java", "Cart#total", "method"),
        ("python", "shop.cart.discount", "function"),
    ],
)
def test_a_qualified_name_may_be_followed_by_its_file(make_repo, language, written, role):
    sample = SAMPLES[language]
    intent = f"Rename {written} in {sample.roles[role].split('::')[0]} to Other"
    (rename,) = ImpactAnalyzer(make_repo(sample.files)).analyze_intent(intent).refactorings
    assert str(rename.target) == sample.roles[role]
