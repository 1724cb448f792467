"""Words that mean much the same in an intent. Grouping them lets a rare word share the weight of a common one.

A phrase has at most three words and stands in one group. Endings do not matter, and "not" is any negator.
"""

PREFIXES = {
    **dict.fromkeys(("fix", "bug", "bugfix", "bug fix", "bug report", "hotfix", "regression"), "fix"),
    **dict.fromkeys(("feat", "feature", "feature request", "enh", "enhancement"), "feature"),
    **dict.fromkeys(("refactor", "refactoring", "ref", "cleanup", "maint", "style"), "refactor"),
    **dict.fromkeys(("spec", "specification", "rfc", "adr", "design"), "spec"),
    **dict.fromkeys(("req", "requirement", "new requirement", "nfr", "constraint"), "requirement"),
}

CUES = {
    "fix": "fix, bugfix, hotfix, repair, correct, workaround, work around, address, solve, debug, patch, mend",
    "fault": (
        "bug, crash, broken, regression, wrong, wrongly, incorrect, incorrectly, leak, hang, deadlock, race, typo, "
        "corrupt, segfault, overflow, infinite, flaky, spurious, erroneous, bogus, mistake, accidentally, garbled, "
        "freeze, stuck, lost, off by one, vulnerability, injection, not work, not working, not respected, unexpected, "
        "unexpectedly, faulty, malformed, mismatch, misleading, stale, twice, not be found, silently, unable"
    ),
    "failure": "error, fail, failure, raise, throw, issue, problem, invalid, missing, conflict, warn, timeout",
    "report": (
        "traceback, to reproduce, reproduce, expected behavior, expected behaviour, actual behavior, expected output, "
        "actual result, expected result, describe the bug, stack trace, but got, i get, i expected"
    ),
    "guard": (
        "ensure, make sure, prevent, avoid, guard, handle, preserve, respect, honor, honour, restore, escape, skip, "
        "ignore, stop, catch, tolerate, retain, fall back, fallback, revert, sanitize, account for, quote, suppress, "
        "propagate, strip, keep, check, treat, pin, relax, exclude, reset, close"
    ),
    "properly": "properly, correctly, proper, always, even, again, gracefully, actually, still, right, safely, only",
    "edge": "empty, null, none, nan, zero, negative, edge case, corner case, unicode, whitespace, windows, trailing",
    "condition": "when, if, while, after, before, during, unless, in case",
    "not": "not",
    "add": "add, implement, introduce, create, build, provide, offer, expose, integrate, extend, develop, give",
    "support": "support, allow, enable, accept, let, permit",
    "new": (
        "new, ability, able to, feature, option, optional, optionally, flag, configurable, customize, custom, initial, "
        "capability, opt in, experimental, endpoint, command, plugin, integration, a way to, possibility, setting"
    ),
    "wish": "would be nice, would be useful, would be great, would like, use case, as a user, i want, propose, i wish",
    "rename": "rename, mv, git mv, refactor, restructure, reorganize, deduplicate, dedupe, decouple, modularize",
    "reshape": (
        "move, extract, inline, split, consolidate, unify, simplify, clean, cleanup, tidy, rework, rewrite, factor, "
        "pull up, pull out, relocate, centralize, standardize, canonicalize, reuse, separate, flatten, streamline, "
        "break up, reorder, encapsulate, hoist, collapse, isolate, generalize, reimplement, modernize, combine, "
        "untangle"
    ),
    "remove": "remove, delete, drop, get rid, eliminate, deprecate, retire, prune, purge",
    "swap": "replace, switch, migrate, port, convert, turn, use, change, align, adopt, swap, make, merge, reduce",
    "instead": "instead, in favor, in favour, rather than, into",
    "clutter": (
        "unused, dead, redundant, unnecessary, obsolete, legacy, duplicate, duplication, boilerplate, unneeded, "
        "useless, leftover, old, readability, readable, simpler, cleaner, consistent, consistency, complexity, "
        "maintainability, not longer needed, not longer used, not functional change, not behavior change, "
        "not behaviour change, not changing behavior, not changing behaviour"
    ),
    "structure": (
        "helper, base class, mixin, internal, private, module, util, utility, import, subclass, abstract, common, "
        "shared, logic, code, implementation, hierarchy, signature, type hint, annotation, naming, variable, constant"
    ),
    "breaking": "breaking change",
    "must": "must, shall, required to, has to, mandatory, may not, is prohibited, is forbidden",
    "should": "should, need to, ought",
    "requirement": "requirement, nfr, acceptance criteria, sla, slo",
    "rule": (
        "comply, compliance, compliant, gdpr, hipaa, pci, wcag, regulation, policy, at least, at most, not more than, "
        "within, uptime, availability, the system, percentile, auditor, legal"
    ),
    "write": "write, draft, specify, design, define, outline, author, describe, prepare, document, formalize",
    "spec": (
        "spec, specification, rfc, adr, design doc, design document, proposal, prd, decision record, blueprint, "
        "technical design, architecture document"
    ),
}
