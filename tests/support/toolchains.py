"""One small project in each compiled language, with a bug: the first of no numbers should be 0."""

from dataclasses import dataclass

from tests.support.parts import program


@dataclass(frozen=True)
class Project:
    program: str
    files: dict[str, str]
    code: str
    tests: str
    """The file that holds the test of `function`, whose last line is the comment `// More`."""
    function: str
    fix: tuple[str, str]
    proof: str
    """The text of a test of the fix."""
    proof_name: str
    untested: str
    """A file that no test needs, and that calls `function`."""

    def installed(self):
        program(self.program)
        return self

    def edited(self, *edits):
        """The changed files. Each edit is a path, a text in that file, and what takes its place."""
        files = {}
        for path, old, new in edits:
            assert old in self.files[path]
            files[path] = files.get(path, self.files[path]).replace(old, new)
        return files

    def fixed(self):
        return self.edited((self.code, *self.fix), (self.tests, "// More", self.proof))

    def broken(self):
        return self.edited((self.untested, f"{self.function}(", "missing("))


GO = Project(
    "go",
    {
        "go.mod": "module example.org/shop\n\ngo 1.19\n",
        "stats/stats.go": "package stats\n\nfunc First(xs []int) int {\n\treturn xs[0]\n}\n",
        "stats/stats_test.go": 'package stats\n\nimport "testing"\n\n'
        "func TestFirst(t *testing.T) {\n\tif First([]int{1, 2}) != 1 {\n\t\tt.Fail()\n\t}\n}\n\n// More\n",
        "cmd/main.go": 'package main\n\nimport "example.org/shop/stats"\n\nfunc main() { stats.First([]int{1}) }\n',
    },
    code="stats/stats.go",
    tests="stats/stats_test.go",
    function="First",
    fix=("xs[0]", "append(xs, 0)[0]"),
    proof="func TestEmpty(t *testing.T) {\n\tFirst(nil)\n}",
    proof_name="stats/stats_test.go::TestEmpty",
    untested="cmd/main.go",
)

RUST = Project(
    "cargo",
    {
        ".gitignore": "target\nCargo.lock\n",
        "Cargo.toml": '[workspace]\nmembers = ["shop"]\nresolver = "2"\n',
        "shop/Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
        "shop/src/lib.rs": "pub mod stats;\n",
        "shop/src/stats.rs": "pub fn first(xs: &[u8]) -> u8 {\n    xs[0]\n}\n\n#[cfg(test)]\nmod tests {\n"
        "    use super::*;\n\n    #[test]\n    fn of_two() {\n        assert!(first(&[1, 2]) == 1);\n    }\n\n"
        "    // More\n}\n",
        "shop/benches/speed.rs": "pub fn run() {\n    shop::stats::first(&[1]);\n}\n",
    },
    code="shop/src/stats.rs",
    tests="shop/src/stats.rs",
    function="first",
    fix=("xs[0]", "*xs.iter().next().unwrap_or(&0)"),
    proof="#[test]\n    fn of_none() {\n        first(&[]);\n    }",
    proof_name="shop/src/stats.rs::tests::of_none",
    untested="shop/benches/speed.rs",
)

_POM = "<project><modelVersion>4.0.0</modelVersion><groupId>shop</groupId><version>1</version>{}</project>"
_PARENT = "<parent><groupId>shop</groupId><artifactId>all</artifactId><version>1</version></parent>"
_NEEDS = "<dependencies><dependency><groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version></dependency>"
_NEEDS += "</dependencies>"
_JAVA = {
    ".gitignore": "target\nbuild\n.gradle\n",
    "core/src/main/java/shop/Stats.java": "package shop;\n\npublic class Stats {\n"
    "    public static int first(int... xs) {\n        return xs[0];\n    }\n}\n",
    "core/src/test/java/shop/StatsTest.java": "package shop;\n\nimport org.junit.Test;\n\npublic class StatsTest {\n"
    "    @Test\n    public void ofTwo() {\n        assert Stats.first(1, 2) == 1;\n    }\n\n    // More\n}\n",
    "app/src/main/java/app/Main.java": "package app;\n\nclass Main {\n    int one = shop.Stats.first(1);\n}\n",
}


def _java(tool, manifests):
    return Project(
        tool,
        _JAVA | manifests,
        code="core/src/main/java/shop/Stats.java",
        tests="core/src/test/java/shop/StatsTest.java",
        function="first",
        fix=("xs[0]", "xs.length > 0 ? xs[0] : 0"),
        proof="@Test\n    public void ofNone() {\n        Stats.first();\n    }",
        proof_name="core/src/test/java/shop/StatsTest.java::StatsTest::ofNone",
        untested="app/src/main/java/app/Main.java",
    )


MAVEN = _java(
    "mvn",
    {
        "pom.xml": _POM.format(
            "<artifactId>all</artifactId><packaging>pom</packaging>"
            "<modules><module>core</module><module>app</module></modules><properties>"
            "<maven.compiler.source>11</maven.compiler.source><maven.compiler.target>11</maven.compiler.target>"
            "</properties>"
        ),
        "core/pom.xml": _POM.format(
            f"{_PARENT}<artifactId>core</artifactId>{_NEEDS.format('junit', 'junit', '4.13.2')}"
        ),
        "app/pom.xml": _POM.format(f"{_PARENT}<artifactId>app</artifactId>{_NEEDS.format('shop', 'core', '1')}"),
        ".mvn/jvm.config": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC\n",
    },
)

GRADLE = _java(
    "gradle",
    {
        "settings.gradle": "include 'core', 'app'\n",
        "core/build.gradle": "plugins { id 'java' }\nrepositories { mavenCentral() }\n"
        "dependencies { testImplementation 'junit:junit:4.13.2' }\n",
        "app/build.gradle": "plugins { id 'java' }\ndependencies { implementation project(':core') }\n",
        "gradle.properties": "org.gradle.jvmargs=-XX:TieredStopAtLevel=1 -XX:+UseSerialGC\n",
    },
)
