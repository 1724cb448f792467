"""Where Maven and Gradle keep tests."""

import re

_TEST_FOLDER = re.compile(r"(?:^|/)(?:src/(?:\w*Test|testFixtures|it)|tests?|javatests)/")


def is_in_test_folder(path: str) -> bool:
    return "/src/main/" not in f"/{path}" and bool(_TEST_FOLDER.search(path))
