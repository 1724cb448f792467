"""The shape of something that programs rely on, and the changes to it that would break them.

A shape is a dict of named parts, each a shape, with its own traits as words under the key `TRAITS`. One without parts
is written as those words alone. A released part or trait must stay, and nothing may become `required`.
"""

TRAITS = "#"
REQUIRED = "required"
# A null or an empty list in a sample of JSON, which shows nothing of what it could hold.
EMPTY = "empty"

_JSON_TYPES = {bool: "boolean", int: "number", float: "number", str: "string", list: "array", dict: "object"}


def shape(traits=(), parts=None):
    words = " ".join(sorted(set(traits)))
    if not parts:
        return words
    return {TRAITS: words, **parts} if words else parts


def traits_of(node):
    return set((node if isinstance(node, str) else node.get(TRAITS, "")).split())


def parts_of(node):
    return {} if isinstance(node, str) else {name: part for name, part in node.items() if name != TRAITS}


def with_traits(node, *traits):
    return shape([*traits_of(node), *traits], parts_of(node))


def merged(nodes):
    traits, variants = set(), {}
    for node in nodes:
        traits |= traits_of(node)
        for name, part in parts_of(node).items():
            variants.setdefault(name, []).append(part)
    if traits != {EMPTY}:
        traits.discard(EMPTY)
    return shape(traits, {name: merged(parts) for name, parts in variants.items()})


def of_json(value):
    """The keys of a sample, with the types of their values."""
    if value is None or value == []:
        return EMPTY
    if isinstance(value, list):
        return {"[]": merged(map(of_json, value))}
    if isinstance(value, dict):
        return shape(["object"], {key: of_json(item) for key, item in value.items()})
    return _JSON_TYPES[type(value)]


def of_schema(schema, document=None, *, is_input=True, inside=()):
    """The fields of a JSON schema, with their types and allowed values. Only an input's fields can be required."""
    document = document or schema
    if reference := schema.get("$ref"):
        if reference in inside:
            return ""
        target = document
        for step in reference.split("/")[1:]:
            target = target[step]
        return of_schema(target, document, is_input=is_input, inside=(*inside, reference))

    def nested(part):
        return of_schema(part, document, is_input=is_input, inside=inside)

    if variants := schema.get("anyOf") or schema.get("oneOf"):
        return merged(map(nested, variants))
    values = [schema["const"]] if "const" in schema else schema.get("enum", [])
    traits = [f"={value}" for value in values]
    if "type" in schema:
        traits.append(schema["type"])
    parts = {name: nested(field) for name, field in schema.get("properties", {}).items()}
    for name in schema.get("required", []) if is_input else []:
        parts[name] = with_traits(parts[name], REQUIRED)
    for name, keyword in (("[]", "items"), ("{}", "additionalProperties")):
        if isinstance(schema.get(keyword), dict):
            parts[name] = nested(schema[keyword])
    return shape(traits, parts)


def breaks(released, current, path=()):
    """One line for each change that would break a program written against `released`."""
    where = " > ".join(path)
    before, after = traits_of(released), traits_of(current)
    if EMPTY in before | after:
        return []
    found = [f"{where} is no longer {trait}" for trait in sorted(before - after - {REQUIRED})]
    if REQUIRED in after - before:
        found.append(f"{where} is now required")
    old_parts, new_parts = parts_of(released), parts_of(current)
    for name, part in old_parts.items():
        if name in new_parts:
            found += breaks(part, new_parts[name], (*path, name))
        else:
            found.append(f"{' > '.join((*path, name))} is gone")
    for name, part in new_parts.items():
        if name not in old_parts and REQUIRED in traits_of(part):
            found.append(f"{' > '.join((*path, name))} is new and required")
    return found
