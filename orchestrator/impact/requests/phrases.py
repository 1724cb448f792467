"""The ways people phrase a request, as patterns over the lower-case words of one clause joined by spaces.

`it` is what the request is about, `to` its new name or place, and `where` what holds it. With `alike`, the two names
must share a word: "get_total should be order_total" is a rename, and "get_total should be thread_safe" is not.
"""

import re
from typing import Literal

from orchestrator.impact.models import SignatureKind
from orchestrator.index.languages import all_suffixes

Action = Literal["rename", "move", "remove", "replace", "change", "make_private", "make_public"] | SignatureKind
"""To "change" one name to another is to replace its uses if the other exists, and to rename it if not."""

_IT = "(?P<it>.+?)"
_NEW_NAME = r"(?:(?:just|simply|be|called|named|something like) )*(?P<to>\S+)"
_WHERE = r"(?: \(?(?: ?defined)? ?(?:in|inside|within|on|of) (?P<where>.+?)(?: \))?)?"
_TO = "(?:to|as|into|->)"
_REALLY = "(?:(?:now|really|actually|probably|just|rather|simply|definitely|maybe) )*"
_MUST = f"{_REALLY}(?:should|must|needs? to|has to|ought to|can|could|is to|will) {_REALLY}"
_SHOULD = f"{_MUST}(?:be|get)"
_RENAME = r"(?:re-?name[sd]?|renaming|rename :|relabel|rn|reanme|renmae)"
_REMOVE = (
    "(?:remove[sd]?|delete[sd]?|drop(?:s|ped)?|get rid of|eliminate|kill|retire|rip out|rm|take out|ditch|scrap|nuke"
    "|axe|throw (?:out|away)|we (?:don't|do not|no longer) need)"
)
_MOVE = "(?:move[sd]?|relocate|extract|transfer|shift|hoist|(?:git )?mv)"
_BETTER_NAME = r"an? (?:\S+ )?(?:better|clearer|good|nicer|more \w+) name"
_GO_TO = "(?:live in|go in|go into|move to)"
_FIX_TYPO = "(?:fix|correct) (?:the )?(?:typo|spelling|name)(?: in| of| :)?"
_WITH = "(?:with|by|to|for)(?: calls? (?:of|to))?"
_EVERY_USE = (
    "(?:(?:all|every|each|any|the|of) )*(?:calls?|uses?|usages?|occurrences?|references?|instances?|callers?) (?:of|to)"
)
_INSTEAD_OF = "(?:instead of|rather than|in place of)"
_FILE = rf"\S+(?:{'|'.join(map(re.escape, all_suffixes()))})`?"
_SNAKE_CASE = r"`?[a-z]\w*_\w+`?"
_UNDERSCORE = "(?:an?|the) (?:leading )?underscore"
_OWN_FILE = "(?:its|their) own (?:file|module)(?: [,:]| called| named)?"
_BY_KEYWORD = "(?:(?:keyword|kw)[- ]only|passed (?:only )?by (?:keyword|name)(?: only)?)"
_DEPRECATE = "deprecat(?:e[sd]?|ing)"
_INSTEAD = r"(?: (?:, )?(?:in favou?r of|(?:and )?(?:use|recommend|point to)|for) (?P<to>\S+)(?: instead)?)?"
_PARAMETERS = "(?:parameters|params|arguments|args)"
_PARAMETER = r"(?P<it>(?:\S+ ){0,3}(?:parameter|param|argument|arg|kwarg)s?(?: (?!with)\S+){0,3}?)"
_ORDER = f"(?:order of (?:the )?{_PARAMETERS}|(?:parameter|argument) order)"
_TWO = r"(?P<first>\S+) and (?P<second>\S+)"
_TYPE = "(?:list|tuple|dict|dictionary|set|str|string|int|integer|float|decimal|bool|boolean|bytes|generator|iterator)"
_TURN_INTO = f"(?:make|convert|turn|change) {_IT}(?: (?:in)?to)?(?: be)?(?: an?)?"
_DEFAULT = r"(?: (?:, )?(?:=|with (?:a )?default|defaulting|that defaults|\( default|default)\b.*?)"

PHRASES: tuple[tuple[Action, str], ...] = (
    ("rename", f"{_RENAME} {_IT} from (?P<old>\\S+) to {_NEW_NAME}{_WHERE}"),
    ("rename", f"{_RENAME} (?:from )?{_IT}(?: ,)? {_TO} {_NEW_NAME}{_WHERE}"),
    ("rename", f"(?:change|update) (?:the )?name of {_IT} {_TO} {_NEW_NAME}{_WHERE}"),
    ("rename", f"(?:change|update) {_IT}(?: 's)? name {_TO} {_NEW_NAME}{_WHERE}"),
    ("rename", f"(?:change|update) (?:the )?(?:\\S+ )?name (?:from )?{_IT} {_TO} {_NEW_NAME}{_WHERE}"),
    ("rename", f"{_IT} {_SHOULD} (?:renamed(?: {_TO})?|called|named) {_NEW_NAME}{_WHERE}"),
    ("rename", f"{_IT} (?:needs renaming to|(?:is )?renamed to|becomes|should become) {_NEW_NAME}{_WHERE}"),
    ("rename", f"{_IT} is (?:now|to be) (?:called|named) {_NEW_NAME}"),
    ("rename", f"from now on (?:, )?{_IT} is (?:called|named) {_NEW_NAME}"),
    ("rename", f"(?:make|have|let) {_IT} be (?:called|named) {_NEW_NAME}"),
    ("rename", f"{_IT} (?:needs|deserves) {_BETTER_NAME} [:,-] (?:(?:like|say|maybe|such as) )?(?P<to>\\S+)"),
    ("rename", f"use the name (?P<to>\\S+) (?:for|instead of) {_IT}"),
    ("rename", f"(?:call|name) it (?P<to>\\S+) {_INSTEAD_OF} {_IT}"),
    ("rename", f"give {_IT} (?:the (?:new )?name|a (?:new|better|clearer) name [:,]) {_NEW_NAME}"),
    ("rename", f"(?:call|name) {_IT} {_NEW_NAME} (?:instead|from now on)"),
    ("rename", f"{_IT} -> (?P<to>\\S+){_WHERE}"),
    ("rename", f"{_IT} (?:is|'s) (?:a typo|misspel\\w+)(?: ,| -| :)? (?:for|(?:it )?{_SHOULD}) (?P<to>\\S+)"),
    (
        "rename",
        f"{_FIX_TYPO} {_IT}(?: ,)? (?:to|->|{_SHOULD}) (?P<to>\\S+)",
    ),
    ("rename", f"(?:{_BETTER_NAME}|the new name) (?:for|of) {_IT} (?:is|would be|{_SHOULD}) (?P<to>\\S+)"),
    ("rename", f"(?P<to>\\S+) (?:is|would be) {_BETTER_NAME} (?:for|than) {_IT}"),
    ("rename", f"{_IT} would be (?:better|clearer) (?:as|named|called) (?P<to>\\S+)"),
    ("rename", f"(?:the )?name of {_IT} {_SHOULD} (?P<to>\\S+)"),
    (
        "rename",
        f"(?:i|we) (?:want|need|would like|' d like) {_IT} (?:to be )?(?:renamed {_TO}|called|named) (?P<to>\\S+)",
    ),
    ("rename", f"(?:i|we) (?:would|' d) (?:rather|prefer) {_IT} (?:was|were|be|to be) (?:called|named) (?P<to>\\S+)"),
    ("rename", f"(?:can|could) {_IT} be (?:renamed {_TO}|called|named) (?P<to>\\S+)"),
    ("rename", r"(?:call|name) (?P<it>it) (?P<to>\S+)"),
    ("rename", f"{_RENAME} (?P<it>\\S*[_.`]\\S*) (?P<to>\\w+_\\w*|`\\w+`)"),
    ("rename", f"{_RENAME} {_IT}"),
    ("rename", f"(?:git )?mv (?P<it>{_FILE}) (?P<to>{_FILE})"),
    ("rename", f"(?P<it>{_FILE}) {_SHOULD} (?P<to>{_FILE})"),
    ("make_private", f"(?:make|mark) {_IT} (?:as )?private"),
    ("make_private", f"{_IT} {_SHOULD} private"),
    ("make_private", f"prefix {_IT} with {_UNDERSCORE}"),
    ("make_public", f"(?:make|mark) {_IT} (?:as )?public"),
    ("make_public", f"{_IT} {_SHOULD} public"),
    ("make_public", f"{_REMOVE} {_UNDERSCORE} (?:from|of|in) {_IT}"),
    ("change", f"(?:mv|call|name) {_IT} (?P<to>{_SNAKE_CASE})"),
    ("change", r"(?:call|name) (?P<it>the \S+ (?:class|function|method)) (?P<to>\S+)"),
    ("change", f"{_IT} (?:{_SHOULD}|is now) (?P<to>{_SNAKE_CASE})(?P<alike>)"),
    ("change", f"refactor {_IT} (?:to|->) (?P<to>\\S+)(?P<alike>)"),
    ("change", f"(?:find|search) and replace {_IT} (?:with|to|->) (?P<to>\\S+){_WHERE}"),
    ("change", f"go with (?P<to>\\S+) {_INSTEAD_OF} {_IT}(?P<alike>)"),
    ("change", f"(?:i|we) (?:don't like|dislike|hate) the name {_IT} [,-] (?:use|try|make it) (?P<to>\\S+)"),
    (
        "change",
        f"(?:replace|change|swap) (?:{_EVERY_USE}|the name) {_IT} {_WITH} (?P<to>\\S+)",
    ),
    ("change", f"(?:change|switch) {_IT} to (?P<to>\\S+){_WHERE}"),
    ("replace", f"(?:replace|swap) {_IT} (?:with|by|for) (?P<to>\\S+)"),
    ("replace", f"(?:use|call) (?P<to>\\S+) {_INSTEAD_OF} {_IT}"),
    ("replace", f"stop (?:using|calling) {_IT}(?: [,-])?(?: and)? (?:use|call) (?P<to>\\S+)"),
    ("replace", f"(?:migrate|switch|move) (?:(?:all|the) )*(?:callers )?(?:from|of) {_IT} (?:over )?to (?P<to>\\S+)"),
    ("move", f"(?:{_MOVE}|put|split) {_IT} (?:in|into|to) {_OWN_FILE} (?P<place>{_FILE})"),
    ("move", f"{_MOVE} {_IT} (?:over |and )?(?:to|into|under|->) (?P<place>.+)"),
    ("move", f"(?:pull|split|break) {_IT} out (?:in)?to (?P<place>.+)"),
    ("move", f"(?:put|place) {_IT} (?:in|into) (?P<place>.*\\.py`?)"),
    ("move", f"give {_IT} {_OWN_FILE} (?P<place>{_FILE})"),
    ("move", f"{_IT} {_SHOULD} (?:defined )?in (?P<place>{_FILE})"),
    ("move", f"take {_IT} and (?:put|move) it (?:in|into|to) (?P<place>.+)"),
    (
        "move",
        f"{_IT} (?:{_SHOULD} moved (?:to|into)|{_MUST}{_GO_TO}|{_REALLY}belongs in) (?P<place>.+)",
    ),
    ("make_required", f"{_REMOVE} the default(?: value)? (?:of|from|for) {_IT}"),
    ("remove", f"{_DEPRECATE} {_IT}{_INSTEAD}(?P<deprecate>)"),
    ("remove", f"(?:mark|flag) {_IT} (?:as )?deprecated{_INSTEAD}(?P<deprecate>)"),
    ("remove", f"add a deprecation warning (?:to|for) {_IT}(?P<deprecate>)"),
    ("remove", f"{_IT} {_SHOULD} deprecated{_INSTEAD}(?P<deprecate>)"),
    ("remove", f"{_REMOVE} {_IT}(?: any ?more)?"),
    ("remove", r"clean up (?P<it>the (?:unused|dead) .+)"),
    ("remove", f"(?P<where>.+?) (?:doesn't|does not|no longer) needs? {_PARAMETER}(?: any ?more)?"),
    ("remove", f"{_IT} (?:{_SHOULD} (?:removed|deleted|dropped)|(?:can|should|must|has to) go)"),
    ("add_optional", f"add (?:an? )?(?:new )?{_PARAMETER}{_DEFAULT} to (?P<where>.+)"),
    ("add_optional", f"add (?:an? )?(?:new )?{_PARAMETER} to (?P<where>.+?){_DEFAULT}"),
    ("add_required", f"add (?:an? )?(?:new )?(?:required|mandatory) (?:keyword-only )?{_PARAMETER} to (?P<where>.+)"),
    ("add_optional", f"add (?:an? )?(?:new )?(?:optional )?(?:keyword-only )?{_PARAMETER} to (?P<where>.+)"),
    ("add_optional", f"give (?P<where>.+?) an? (?:new )?{_PARAMETER}"),
    ("add_optional", f"(?P<where>.+?) {_MUST}(?:also )?(?:accept|take) an? (?!required){_PARAMETER}"),
    ("add_required", f"(?:make|change|have) (?P<where>.+?) (?:to )?(?:require|take a required) (?:an? )?{_PARAMETER}"),
    ("add_required", f"(?P<where>.+?) (?:should|must) (?:require|take a required) (?:an? )?{_PARAMETER}"),
    ("add_optional", f"(?:make|change|let|have) (?P<where>.+?) (?:to )?(?:accept|take) (?:an? )?{_PARAMETER}"),
    ("make_required", f"make {_IT} (?:a )?(?:required|mandatory)(?: argument| parameter)?{_WHERE}"),
    ("make_keyword_only", f"make (?:all )?(?:the )?{_PARAMETERS} of {_IT} keyword[- ]only"),
    ("make_keyword_only", f"make {_IT} (?:a )?(?:keyword|kw)[- ]only(?: argument| parameter)?{_WHERE}"),
    ("make_keyword_only", f"{_IT} {_SHOULD} (?:a )?{_BY_KEYWORD}(?: argument| parameter)?{_WHERE}"),
    ("make_keyword_only", f"(?:force|require) {_IT} to be {_BY_KEYWORD}{_WHERE}"),
    ("make_positional_only", f"make {_IT} (?:a )?positional[- ]only(?: argument| parameter)?{_WHERE}"),
    ("make_async", f"{_TURN_INTO} (?:async\\w*|coroutine)(?: function| method)?"),
    ("make_async", f"{_IT} {_SHOULD} (?:async|asynchronous|a coroutine)"),
    ("make_sync", f"{_TURN_INTO} sync(?:hronous)?(?: function| method)?"),
    ("reorder", f"(?:reorder|change the order of) (?:the )?{_PARAMETERS} (?:of|in) {_IT} (?:to|as|:) (?P<order>.+)"),
    ("reorder", f"swap (?:the )?(?:{_PARAMETERS} )?{_TWO}(?: {_PARAMETERS})? (?:of|in) {_IT}"),
    ("reorder", f"(?:put|move) (?:the )?(?:parameter )?(?P<second>\\S+) before (?P<first>\\S+) in {_IT}"),
    ("reorder", f"(?:swap|reverse|change) (?:the )?{_ORDER} (?:of|in) {_IT}"),
    ("reorder", f"(?:swap|reorder|reverse) (?:the )?(?:\\S+ ){{0,3}}{_PARAMETERS} (?:\\S+ and \\S+ )?(?:of|in) {_IT}"),
    ("change_return", f"(?:change|update) (?:the )?return type of {_IT}(?: (?:to|from) .+)?"),
    ("change_return", f"(?:make|change|have) {_IT} (?:to )?return (?:an? )?{_TYPE}\\b.* (?:instead of|rather than) .+"),
    ("change_return", f"{_IT} (?:should|must) return (?:an? )?{_TYPE}\\b.* (?:instead of|rather than) .+"),
    ("unspecified", f"(?:change|update|alter) (?:the )?(?:signature|{_PARAMETERS}) of {_IT}(?: to .+)?"),
    ("unspecified", f"(?:change|update|alter) {_IT}(?: 's)? signature(?: to .+)?"),
)

_USES = "(?:callers?|call sites?|calls|usages?|uses|users|references|imports|importers|tests|occurrences|overrides)"
_ALL_USES = f"(?:(?:all|every|any|of|the|its|their) )*{_USES}"
_CODEBASE = "(?:(?:the|this|our) )?(?:(?:whole|entire) )?(?:code ?base|repo|repository|project|code)"
# After one of these labels, what follows is no order.
_NO_REQUEST = "(?:revert(?:s|ed)?|undo|never|not?|dont|avoid|rejected|wontfix|done|question|bug|error|crash|regression)"
_LEAD_IN = (
    rf"[-*•>#]|\d+ \)|\[ (?:x )?\]|(?!{_NO_REQUEST} )[\w`]+ :(?= \S+ \S)|hi|hey|ok|okay|so|now|first|next|then|finally"
    r"|also|and|just|go ahead and|help me|let 's|lets|let us|(?:can|could|would|will|shall) (?:you|we)(?: mind)?"
    r"|maybe|perhaps|how about|what about|why not|time to|need to|i think|actually|it would be (?:good|nice|better) to"
    r"|(?:i|we) (?:want|need|would like|' d like|have) (?:you )?to|(?:i think )?(?:we|you) (?:should|must|can)"
)
_POOR = "(?:bad|poor|terrible|misleading|confusing|vague|unclear|wrong|ambiguous|weird|odd|awkward|ugly|silly)"
_OPINION = (
    f"(?:it|that|which|the (?:old|new|current) (?:name|one)) (?:is|'s|was|reads) (?:(?:much|just|too|a bit) )?"
    f"(?:an? (?:\\w+ )?{_POOR} name|{_POOR}|better|clearer|shorter|more (?:accurate|descriptive|consistent))"
)

NOISE: tuple[str, ...] = (
    "please|pls|kindly|thanks|thank you|everywhere(?: it (?:is|'s) used)?|completely|entirely|altogether|globally",
    f"(?:across|throughout|in|from) {_CODEBASE}(?! \\w)|(?:across|in) (?:all|every) (?:files?|modules?)|project-wide",
    r"\( # \d+ \)|for (?:clarity|consistency|readability|me|now)",
    f"(?:and|then|,) (?:(?:and|then) )?(?:(?:update|updating|fix|adjust|migrate) (?:up )?|including ){_ALL_USES}"
    f"(?: (?:,|and|, and) {_ALL_USES})*(?: (?:to|of) it)?(?: (?:accordingly|too|to match|as well))?(?= ,| and|$)",
    f"^(?:update|fix|adjust) {_ALL_USES}(?: (?:,|and|, and) {_ALL_USES})*(?: (?:accordingly|too|to match|as well))?$",
    "(?:and |^)(?:make sure|ensure|check) (?:that )?(?:all )?(?:the )?tests (?:still )?pass",
    "(?:and |then |^)(?:run|rerun) (?:all )?(?:the )?tests$",
    "without (?:changing|altering) (?:its |any |the )?behaviou?r",
    "(?:and|then) (?:update|fix) (?:everything|anything|whatever)(?: that)? (?:breaks|(?:uses|calls|imports) it)",
    f"\\( (?:{_OPINION}) \\)|(?:^|, |- )(?:{_OPINION})$",
    "(?:because|since|as it|to match|to be consistent|to make it clear\\w*|so that it (?:matches|reads)) [^,]+$",
    "(?:^|, |- )(?:it|which|they) (?:is|'s|are) (?:unused|dead(?: code)?|no longer (?:used|needed)|never \\w+ed)",
    "(?:^|, |- )(?:nobody|no one|nothing) (?:uses|calls|needs) (?:it|them)(?: any ?more)?",
    f"^(?:(?!(?:rename|remove|delete|move|deprecate) :)(?:{_LEAD_IN}) (?:, )?)+",
    "(?<=, )(?:so )?(?:let 's|lets|let us|(?:can|could|shall) (?:we|you))",
    "^(?:do|make|rename) (?:the following|these)(?: \\w+)?(?: :)?$|^rename :$|^\\d+$",
)
"""Words that ask for nothing beyond what a refactoring does anyway."""

KEEP_OLD_NAME = (
    "(?:(?:keep|keeping|leave|leaving|retain|add|with) (?:the old (?:name|one|path)|(?:\\S+ as )?an? (?:\\S+ )?alias)"
    "(?: (?:as|for|with|working|around)\\b[^,]*)?|deprecat(?:e|ing) the old (?:name|one|path)"
    "|without breaking (?:existing |any )?(?:callers|users|anything|compatibility|the api)"
    "|(?:keep|keeping|maintain|maintaining|preserve|preserving) (?:it )?backwards?[- ]compatib\\w+)"
)
_DOCS = r"(?:(?:all|any|the|its|their|our|of) )*(?:docs?|documentation|documents|readme(?:\.\w+)?|docstrings|manual)"
UPDATE_DOCS = (
    f"(?:(?:update|updating|fix|adjust|change|do|including|include|in|with|don't forget|rename it in) )?{_DOCS}"
    "(?: (?:too|as well|accordingly|to match|included))?"
)
TOPIC = (
    f"(?:the name )?{_IT} (?:(?:is|are) (?:unused|dead(?: code)?|obsolete|never (?:used|called)"
    f"|(?:badly|poorly) named|misnamed|an? (?:\\w+ )?{_POOR} name|misleading|confusing)"
    "|(?:isn't|is not|aren't|(?:is|are) no longer) (?:used|needed|called)(?: any ?more| anywhere)?"
    f"|(?:doesn't|does not) belong (?:there|here|in \\S+)|needs {_BETTER_NAME})"
)
"""Names what a later "it" means, and asks for nothing."""
NEGATION = "(?:don't|dont|do not|never|not|no need to|instead of|rather than|without|avoid) (?P<it>.+)"
GERUNDS = {"removing": "remove", "deleting": "delete", "dropping": "drop", "moving": "move"}
"""Read only after a negation: "Deleting a cart fails" is a complaint."""
OTHER_ORDERS = "add|fix|make|change|update|implement|write|create|replace|refactor|use|improve|document|simplify|clean"
_FURTHER = f"{OTHER_ORDERS}|have|let|give|handle|support|cache|log|raise|return|round|validate|test|rewrite|speed"
FURTHER_ORDERS = f"(?:it {_MUST}(?:also )?)?(?:{_FURTHER})(?: .+)?"
"""After a request, one of these starts another job. Any other word may limit the request, as "except" does."""
LEADING_HOLDERS = (
    r"in (?P<where>(?:the )?(?:class |module |file )?\S+(?: class| module| file)?)(?: [,:])? (?P<it>.+)",
    r"(?P<where>\S+\.\S+) : (?P<it>.+)",
)
