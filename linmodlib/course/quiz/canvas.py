"""A QTI 1.2 package, laid out as Canvas exports its own quizzes.

A Canvas question takes one number, so each part is a group of its own, from which one is drawn.
"""

from collections.abc import Iterable
from hashlib import sha256
from xml.etree.ElementTree import Element

from linmodlib.course.quiz.pools import Attacher, Pools, add, xml_bytes
from linmodlib.course.quiz.typesetting import mathml
from linmodlib.course.quiz.variant import ACCURACY, Answer, Part, Variant
from linmodlib.course.writing import zipped

FILE = "canvas.zip"
_RESPONSE = "response1"


def pool_bytes(pools: Pools, title: str) -> bytes:
    # Canvas updates a quiz that it has seen under the same identifier.
    quiz = "quiz_" + sha256(repr([title, pools]).encode()).hexdigest()[:16]
    attacher = Attacher(f"%24IMS-CC-FILEBASE%24/{quiz}_files", mathml)
    root = Element("questestinterop", xmlns="http://www.imsglobal.org/xsd/ims_qtiasiv1p2")
    top = add(add(root, "assessment", ident=quiz, title=title), "section", ident="root_section")
    for name, variants in pools.items():
        for position, (letter, part) in enumerate(variants[0].lettered):
            ident = f"{quiz}_{len(top)}"
            group = add(top, "section", ident=ident, title=f"{name} ({letter})")
            selection = add(group, "selection_ordering/selection")
            add(selection, "selection_number", 1)
            add(selection, "selection_extension/points_per_item", part.marks)
            for number, variant in enumerate(variants):
                item = add(group, "item", ident=f"{ident}_{number}", title=f"{name} ({letter})")
                _fill_item(item, variant, variant.parts[position], attacher)
    attached = {f"{quiz}_files/{name}": content for name, content in attacher.files.items()}
    marks = sum(variants[0].marks for variants in pools.values())
    files = {
        "imsmanifest.xml": xml_bytes(_manifest(quiz, attached)),
        f"{quiz}/{quiz}.xml": xml_bytes(root),
        f"{quiz}/assessment_meta.xml": xml_bytes(_settings(quiz, title, marks)),
    }
    return zipped(files | attached)


def _fill_item(item: Element, variant: Variant, part: Part, attacher: Attacher) -> None:
    metadata = add(item, "itemmetadata/qtimetadata")
    kind = "multiple_choice_question" if part.is_choice else "numerical_question"
    for label, entry in {"question_type": kind, "points_possible": part.marks}.items():
        field = add(metadata, "qtimetadatafield")
        add(field, "fieldlabel", label)
        add(field, "fieldentry", entry)
    presentation = add(item, "presentation")
    _add_html(presentation, attacher.story(variant) + attacher.html(part.prompt))
    _add_response(presentation, part, attacher)

    rules = add(item, "resprocessing")
    add(rules, "outcomes/decvar", maxvalue="100", minvalue="0", varname="SCORE", vartype="Decimal")

    def reply(ident: str, text: str, condition: str, value: str = "") -> None:
        rule = add(rules, "respcondition", **{"continue": "Yes"})
        add(rule, f"conditionvar/{condition}", value, **({"respident": _RESPONSE} if value else {}))
        add(rule, "displayfeedback", feedbacktype="Response", linkrefid=ident)
        _add_html(add(add(item, "itemfeedback", ident=ident), "flow_mat"), attacher.html(text))

    reply("general_fb", variant.solution, "other")
    wrong = [answer for answer in part.answers if answer.reply]
    for option in wrong if part.is_choice else []:
        reply(f"{_ident(option)}_fb", option.reply, "varequal", _ident(option))
    _add_right(add(rules, "respcondition", **{"continue": "No"}), part)
    # Canvas gives full marks for any number that has a rule, so mistakes must have none.
    if wrong and not part.is_choice:
        listed = "".join(f"\n- {' '.join(mistake.reply.split())}" for mistake in wrong)
        reply("general_incorrect_fb", f"Is your answer one of these?\n{listed}", "other")


def _add_response(presentation: Element, part: Part, attacher: Attacher) -> None:
    kind = "response_lid" if part.is_choice else "response_str"
    response = add(presentation, kind, ident=_RESPONSE, rcardinality="Single")
    if part.is_choice:
        options = add(response, "render_choice")
        for option in part.answers:
            label = add(options, "response_label", ident=_ident(option))
            _add_html(label, attacher.html(option.text, inline=True))
    else:
        add(add(response, "render_fib", fibtype="Decimal"), "response_label", ident="answer1")


def _add_right(rule: Element, part: Part) -> None:
    key = part.key
    if part.is_choice:
        add(rule, "conditionvar/varequal", _ident(key), respident=_RESPONSE)
    else:
        either = add(rule, "conditionvar/or")
        add(either, "varequal", key.value, respident=_RESPONSE)
        both = add(either, "and")
        add(both, "vargte", f"{key.value - key.tolerance:.12g}", respident=_RESPONSE)
        add(both, "varlte", f"{key.value + key.tolerance:.12g}", respident=_RESPONSE)
    add(rule, "setvar", 100, action="Set", varname="SCORE")


def _ident(option: Answer) -> str:
    return str(1001 + int(option.value))


def _add_html(parent: Element, html: str) -> None:
    add(parent, "material/mattext", f"<div>{html}</div>", texttype="text/html")


def _settings(quiz: str, title: str, marks: int) -> Element:
    root = Element("quiz", identifier=quiz, xmlns="http://canvas.instructure.com/xsd/cccv1p0")
    settings = {
        "title": title,
        "description": ACCURACY,
        "quiz_type": "assignment",
        "points_possible": marks,
        "allowed_attempts": 1,
        "shuffle_answers": "false",
        "hide_results": "always",  # or the first to finish could pass on the worked solutions
        "show_correct_answers": "false",
        "available": "false",
    }
    for name, value in settings.items():
        add(root, name, value)
    return root


def _manifest(quiz: str, attached: Iterable[str]) -> Element:
    namespace = "http://www.imsglobal.org/xsd/imsccv1p1/imscp_v1p1"
    root = Element("manifest", identifier=f"{quiz}_manifest", xmlns=namespace)
    metadata = add(root, "metadata")
    add(metadata, "schema", "IMS Content")
    add(metadata, "schemaversion", "1.1.3")
    add(root, "organizations")
    resources = add(root, "resources")
    assessment = add(resources, "resource", identifier=quiz, type="imsqti_xmlv1p2")
    add(assessment, "file", href=f"{quiz}/{quiz}.xml")
    add(assessment, "dependency", identifierref=f"{quiz}_file_0")
    settings = "associatedcontent/imscc_xmlv1p1/learning-application-resource"
    kinds = {f"{quiz}/assessment_meta.xml": settings} | dict.fromkeys(attached, "webcontent")
    for number, (path, kind) in enumerate(kinds.items()):
        resource = add(resources, "resource", identifier=f"{quiz}_file_{number}", type=kind)
        resource.set("href", path)
        add(resource, "file", href=path)
    return root
