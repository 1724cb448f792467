"""The phrases of the eight intents.

A pattern ignores case. Of all that match, the one that spells out most of the request wins. `{project}` and `{page}`
match a reference to one, `{site}` matches "to my site", and `{end}` the end of the request. The groups `title`,
`details`, `field` with `value`, `add`, `drop`, `status`, `text` and `query` supply those parts. In a pattern with no
group, what follows the match is read as the name and details.
"""

from collections.abc import Mapping, Sequence

from orchestrator.site.language.intent import SiteIntentType

Patterns = Mapping[SiteIntentType, Sequence[str]]

MY = r"(?:(?:the|my|our) )"
ON_SITE = (
    rf"(?: (?:to|from|off|on|in|for) {MY}?(?:jekyll |portfolio |personal )?"
    r"(?:portfolio|(?:web ?)?site|blog|(?:list of )?projects|project list)(?: (?:page|list|section))?\b)"
)
PLACEHOLDERS = {
    "{project}": (
        rf"(?P<project>{MY}?(?:project:? (?:called |named )?)?(?:{{known}})(?: project| entry)?(?![\w+#])"
        rf"|{MY}?project:? .{{1,120}}?|.{{1,120}}? project\b|{MY}?project\b)"
    ),
    "{page}": (
        rf"(?P<page>{MY}?(?:(?:blog )?(?:post|page|article)|content (?:of|on|for|in)):? "
        r"(?:called |titled |about (?!to |and |with ))?"
        r"(?:{known}|.{1,120}?)|.{1,120}? ?(?:blog )?(?:post|page|article)\b|\S{1,120}\.(?:md|markdown|html)\b"
        rf"|{MY}?(?:post|page|article|content)\b)"
    ),
    "{site}": ON_SITE,
    "{end}": rf"{ON_SITE}?[.?! ]*$",
}

_A_NEW = r"(?:(?:an?|another|one more|the|this|my) )?(?:brand )?(?:new )?"
_CHANGE = r"(?:update|modify|change|edit|set|revise)"
_REMOVE = r"(?:remove|delete|drop|take down|get rid of)"
_WRITE = r"(?:(?:re)?generate|write|draft|create|compose|add)"
_FIELD = r"(?:the |its )?(?P<field>[\w-]{1,30}(?: (?!to )[\w-]{1,30})??)"
_TAG = r"(?:the )?(?:technolog(?:y|ies)|tech stack|stack|tags?)"
_TAGS = rf"(?:{_TAG}:? )?(?P<GROUP>(?!an? ).{{1,120}}?)(?: (?:as an? )?(?:tags?|technolog(?:y|ies)))?"
_ADD = _TAGS.replace("GROUP", "add")
_DROP = _TAGS.replace("GROUP", "drop")
_IN_TAGS = rf"(?:{_TAG} (?:of|for|in|on) )?{{project}}(?:['’]s? {_TAG})?"
_TO = r"(?: to(?: be| say| read)?:?|:| ?=) (?P<value>.+)"
_RENAME = r"(?:rename|retitle)"
_LABELS = r"(?P<labels>(?:(?!(?:to|from|of|in|on|for|the|an?) )\S{1,30} ){0,3}?)"
_DETAILS = r"(?P<details>(?:[ :,.].*)?)$"
_SHOW = r"(?:find|search(?: for)?|show|list|look (?:for|up)|display|get|give|recommend|suggest)(?: me)?"
_STATUS = r"(?P<status>active|archived|completed?|done|finished|featured|inactive|in progress|on hold|planned)"
_SOME_TEXT = r"(?:an? |some |this |the )?(?:content|text|paragraph|line|note|sentence)"
_WHICH = rf"(?:what|which|how many)(?: of {MY}?| )"

CHANGES = (
    rf"(?:to |it )?(?:also )?(?:add|uses?|include|tag it with|with {_TAG}) {_ADD}(?: to (?:it|its {_TAG}|{_TAG}))?",
    rf"(?:to |it )?(?:{_REMOVE}|no longer uses?|stop using) {_DROP}(?: from (?:it|its {_TAG}|{_TAG}))?",
    rf"(?:to )?(?:use|replace|swap) (?:{_ADD} instead of (?P<drop>.+))",
    rf"(?:to )?(?:replace|swap) {_DROP} (?:with|for|by) (?P<add>.+)",
    r"(?:to )?(?:mark(?: it)? as|be) (?P<status>.+)",
    rf"to {_STATUS}\.?",
    rf"(?:to )?{_RENAME}(?: it)? to (?P<name>.+)",
    rf"(?:to )?(?:{_CHANGE} |setting )?{_FIELD}(?: is| to(?: be)?:?|:| ?=) (?P<value>.+)",
    r"(?:with |to |to have )?(?:an? |the )?(?:new )?"
    r"(?P<field>description|status|category|url|link|title) (?P<value>.+)",
)
"""What may follow "update the project X"."""

_EDITS = (
    rf"^{_CHANGE} {_FIELD} (?:of|for|on|in) SUBJECT{_TO}",
    rf"^{_CHANGE} SUBJECT(?:['’]s?)? (?!(?:to|set|and|with) ){_FIELD}{_TO}",
    rf"^{_RENAME} SUBJECT (?:to|as) (?P<name>.+)",
    rf"^{_CHANGE} SUBJECT{{end}}",
    rf"^{_CHANGE} {_FIELD} (?:of|for|on) SUBJECT{{end}}",
)

DEFAULT_PATTERNS: Patterns = {
    SiteIntentType.ADD_PROJECT: (
        rf"^(?:add|create|make|publish|register|insert|put) {_A_NEW}{_LABELS}project(?: entry)?{{site}}?{_DETAILS}",
        rf"^(?:a )?new {_LABELS}project{_DETAILS}",
        rf"^(?:add|put|publish) (?!(?:(?!as )\S+ ){{0,4}}project )(?P<title>.{{1,120}}?)"
        rf"(?: as an? (?:new )?project{{site}}?| (?:to|on|in) {MY}?"
        rf"(?:portfolio|(?:list of )?projects|project list)(?: (?:page|list|site))?){_DETAILS}",
    ),
    SiteIntentType.UPDATE_PROJECT: (
        *(pattern.replace("SUBJECT", "{project}") for pattern in _EDITS),
        rf"^{_CHANGE} {{project}}{{site}}?(?:[:,]| -| by| so(?: that)?| and|(?= to | with )) (?P<changes>.+)",
        rf"^{_CHANGE} {{project}} (?P<changes>(?:set|add|remove) .+)",
        rf"^add {_ADD} to {_IN_TAGS}{{end}}",
        r"^add (?:an?|the) (?P<field>\w{1,30}) (?:to|for) {project}: (?P<value>.+)",
        r"^add (?:an?|the) (?P<field>description|link|url|image|category|status) (?P<value>.+?) to {project}{end}",
        rf"^tag {{project}} (?:with|as) {_ADD}{{end}}",
        rf"^{_REMOVE} {_DROP} from {_IN_TAGS}{{end}}",
        rf"^(?:replace|swap) {_DROP} (?:with|for|by) (?P<add>.{{1,120}}?) (?:in|on) {_IN_TAGS}{{end}}",
        r"^(?:mark|set) {project} (?:as |to )(?P<status>.{1,40}?){end}",
        rf"^(?:mark|make) {{project}} {_STATUS}{{end}}",
        r"^(?P<status>(?:un)?(?:archive|feature)) {project}{end}",
        r"^{project} (?:now|also) uses (?P<add>.{1,120}?){end}",
        r"^move {project} (?:in)?to (?:the )?(?:category )?(?P<category>.{1,60}?)(?: category)?{end}",
    ),
    SiteIntentType.REMOVE_PROJECT: (
        rf"^{_REMOVE} {{project}}{{end}}",
        rf"^{_REMOVE} {{project}}{{site}}?,? (?:because|since) (?P<reason>.+)",
        rf"^(?:{_REMOVE}|take) (?P<project>.{{1,120}}?) (?:from|off) {MY}?(?:portfolio|(?:list of )?projects){{end}}",
        r"^take {project} (?:down|offline){end}",
    ),
    SiteIntentType.ADD_CONTENT: (
        rf"^(?:{_WRITE}|publish|make|start) {_A_NEW}(?:short )?(?:blog )?(?P<kind>post|page|article|content|blog entry)"
        rf"(?:{{site}}|(?!(?<=content) to )){_DETAILS}",
        rf"^(?:a )?new (?:blog )?(?P<kind>post|page|article){_DETAILS}",
        rf"^(?:add|create|make) (?:an? )(?:new )?(?P<title>(?!new )(?:\S{{1,60}} ){{1,3}}?)(?P<kind>page){_DETAILS}",
    ),
    SiteIntentType.UPDATE_CONTENT: (
        *(pattern.replace("SUBJECT", "{page}") for pattern in _EDITS),
        rf"^(?:{_CHANGE}|rewrite) {{page}} (?:to|so (?:that )?it) (?:says?|reads?):? (?P<body>.+)",
        rf"^{_CHANGE} {{page}}(?:[:,]? (?:to |and )?(?:add|append|include)| with|(?=:))(?::|(?= \"))"
        rf" (?!(?:{_CHANGE}|{_REMOVE}|{_RENAME}|add|fix|replace) )(?P<text>.+)",
        rf"^{_CHANGE} {{page}}(?:[:,]? (?:to |and )?(?:add|append|include)| with) {_SOME_TEXT}:? (?P<text>.+)",
        rf"^{_CHANGE} {{page}}(?:[:,]| to| and)? {_CHANGE} {_FIELD}{_TO}",
        rf"^{_CHANGE} {{page}}[:,]? (?:to |and )?replace (?P<old>.{{1,200}}?) with (?P<text>.+)",
        r"^(?:replace|change) (?P<old>.{1,200}?) (?:with|to|by) (?P<text>.{1,200}?) (?:in|on) {page}{end}",
        r"^(?:in|on) {page},? (?:replace|change) (?P<old>.{1,200}?) (?:with|to|by) (?P<text>.+)",
        *(
            rf"^(?:add|append)(?: {_SOME_TEXT})? to {subject}(?:(?::| saying:?| that says:?) (?P<text>.+)|{{end}})"
            for subject in ("{page}", "{project}")
        ),
        r"^(?:add|append) (?:(?:the|a) (?:text|paragraph|line|note) )?(?P<text>\"[^\"]+\") to {page}{end}",
        rf"^{_CHANGE} {{page}} (?:to |and )?(?:mention|note) that (?P<text>.+)",
        rf"^add {_TAG} (?P<add>.{{1,120}}?) to {{page}}{{end}}",
    ),
    SiteIntentType.SEARCH_PROJECTS: (
        rf"^{_SHOW} (?:(?:all|any)(?: of)? )?(?:(?:the|my|our|an?) )?{_LABELS}projects?{_DETAILS}",
        rf"^(?:search|find|look) (?:in |through )?{MY}?(?:projects|portfolio|site) for (?P<query>.+?){{end}}",
        r"^(?:search(?: for)?|look for) (?!(?:for )?projects?\b)(?P<query>.+?){end}",
        r"^tell me about {project}{end}",
        r"^what(?: is|['’]s) (?:the (?:status|category|description) of )?{project}(?: about)?{end}",
        rf"^(?:{_WHICH}|(?:do (?:i|we) have|are there|is there) (?:any|an?) |any ){_LABELS}projects?"
        rf"(?: (?:do (?:i|we) have|are there|are|is|have|has))?(?:\?|{_DETAILS})",
        r"^(?:what|which) are (?:all )?my projects{end}",
    ),
    SiteIntentType.QUERY_GRAPH: (
        rf"^{_WHICH}projects? (?:uses?|used|(?:are|is|were|was) (?:using|(?:built|written|made) (?:with|in))) .+",
        rf"^(?:{_SHOW}|what|which|any|projects?|related|similar)\b.{{0,60}}?(?:(?:related|similar) (?:projects? )?to"
        r"|(?:related|similar) projects?|projects? like|projects? (?:\w+ ){0,2}(?:the )?same|projects? shares?)\b.*",
        r"^(?:related|similar) (?:to|projects?)\b.*",
        r"^projects? (?:using|that use|with|in) .+",
        rf"^(?:{_SHOW}|what|which) (?:all )?{MY}?(?:technologies|tech stack|tags|categories)\b.*",
        r"^what (?:does {project} use|(?:is|was) .{1,120}? (?:built|made) with){end}",
        r"^does {project} use .+",
    ),
    SiteIntentType.GENERATE_CONTENT: (
        rf"^{_WRITE} {_A_NEW}(?:short |better )?(?:description|summary|blurb)"
        r"(?: (?:for|of|to) (?P<project>.+?))?(?: (?:based on|from) its (?P<reason>.+))?{end}",
        r"^(?:generate|write|create|draft) (?:some |the )?(?P<kind>content) for (?P<project>.+?){end}",
        rf"^{_WRITE} (?:a |the )?(?P<kind>page) for {{project}}{{end}}",
        r"^describe {project}{end}",
    ),
}
