"""The two examples of the impact analyzer's specification."""

import pytest

from orchestrator.impact import ImpactAnalyzer
from tests.support.shop import codes, steps

SERVICE = {
    "services/__init__.py": "",
    "services/user_service.py": """
        class UserService:
            def getUser(self, user_id):
                return self.find_user(user_id)

            def find_user(self, user_id):
                return {"id": user_id}
        """,
    "services/order_service.py": "class OrderService:\n    def place(self, order):\n        return order\n",
    "api/routes.py": """
        from services.user_service import UserService


        def profile(user_id):
            return UserService().getUser(user_id)
        """,
    "tests/test_user_service.py": """
        from services.user_service import UserService


        def test_find_user():
            assert UserService().find_user(1) == {"id": 1}
        """,
}


@pytest.fixture
def analyzer(make_repo):
    return ImpactAnalyzer(make_repo(SERVICE))


def test_a_feature_is_classified_scoped_and_planned(analyzer):
    report = analyzer.analyze_intent("Add authentication middleware to the user service", {})
    assert report.classification.type == "FEATURE"
    assert report.classification.confidence >= 0.85
    assert report.scope.target_module == "services.user_service"
    assert report.scope.upstream_dependencies == ["api/routes.py", "tests/test_user_service.py"]
    assert steps(report) == [
        ("U:Cd", None, ["services/user_service.py"]),
        ("U:Qa", None, ["tests/test_user_service.py"]),
    ]
    assert report.compatibility.is_compatible


def test_removing_a_used_method_is_a_critical_break_with_a_deprecation_path(analyzer):
    report = analyzer.analyze_intent("Remove deprecated getUser method from UserService", {})
    (change,) = report.breaking_changes
    assert (change.type, change.entity, change.severity) == ("REMOVED", "UserService.getUser", "CRITICAL")
    assert not report.compatibility.is_compatible
    assert "deprecat" in " ".join(report.compatibility.suggestions).lower()
    assert "ERR-007" in codes(report)
