"""From a claim to its verdict: proved by the prover, refuted by the evaluator, or undecided."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import islice

from derive.algebra.unfolding import unfolded, variable_name
from derive.contexts.doubts import hint, unexplained
from derive.contexts.randomness import ALIKE
from derive.contexts.rivals import rival_claims
from derive.core.budget import Budget
from derive.core.claim import Claim, Counterexample, Repair, Verdict
from derive.core.context import Context, Fact
from derive.core.errors import DeriveError, OutOfReachError
from derive.core.expr import Apply, Const, Derivative, Expr, Integral, Relation, Sum, Sym
from derive.core.tree import names, walk
from derive.notation.printer import latex, pretty
from derive.prove.evaluator.given import Given, Worksheet
from derive.prove.evaluator.requirements import ALLOWED_SIGNS
from derive.prove.evaluator.survey import Glossary
from derive.prove.evaluator.trial import NO_DATA, generic_data, survives, try_relation
from derive.prove.prover import Proof, prove
from derive.prove.repairs import Links, find_repair
from derive.prove.rounded import Rounding, compare_rounded, decimal_text, has_decimals

SECONDS = 7.0
_GLANCE_SECONDS, _PROOF_SECONDS, _SEARCH_SECONDS, _REPAIR_SECONDS = 1.0, 3.5, 2.0, 2.0
_DATA_SETS_FOR_ROUNDING = 3


def judge(
    claim: Claim,
    *,
    budget: Budget | None = None,
    repair: bool = True,
    accept_repair: Callable[[Links], bool] = lambda _: True,
) -> Verdict:
    """The verdict on the first false link, or else the first undecided one, or else on them all.

    With `repair`, a claim that is not proved is also tried with small edits and rival meanings.
    """
    budget = budget or Budget(SECONDS)
    verdicts = []
    for place, link in enumerate(claim.links):
        verdict = _judge_link(claim, link, budget)
        verdicts.append(verdict if verdict.outcome == "proved" else replace(verdict, link=place))
        if verdict.outcome == "refuted":
            break
    verdict = _combined(claim, verdicts)
    if (false := verdict.link) is None or verdict.scope != "general" or not repair:
        return verdict
    verdict = replace(verdict, remarks=tuple(_rival_remarks(claim, budget)))
    if verdict.outcome == "undecided":
        return verdict
    share = budget.share(_REPAIR_SECONDS)
    found = find_repair(claim.links, false, claim.context, share, accept_repair)
    return replace(verdict, repair=found)


def is_proved(claim: Claim, budget: Budget) -> bool:
    """A quick answer, for readings that the author may have meant."""
    links, context, share = claim.links, claim.context, budget.share(_GLANCE_SECONDS)
    return all(survives(link, context, share) for link in links) and all(
        isinstance(prove(link, context, share), Proof) for link in links
    )


def _rival_remarks(claim: Claim, budget: Budget) -> Iterator[str]:
    for words, rival in rival_claims(claim):
        if is_proved(rival, budget):
            yield f"Books differ here: it holds if we take {words}."
            return


def judge_numbers(claim: Claim, values: Given, budget: Budget | None = None) -> Verdict:
    """The verdict on these values alone, to the digits printed. `DataError` if one is missing."""
    verdicts = []
    for place, link in enumerate(claim.links):
        if link.comparison == "=":
            rounding = compare_rounded(link, claim.context, values, budget=budget)
            verdict = _rounded_verdict(claim, link, rounding)
        else:
            verdict = _ordering_verdict(claim, link, Worksheet(claim.context, values))
        verdicts.append(replace(verdict, link=place))
    return replace(_combined(claim, verdicts), scope="data")


def _ordering_verdict(claim: Claim, link: Relation, sheet: Worksheet) -> Verdict:
    left, right = (sheet.value(side).fraction for side in (link.left, link.right))
    sides = Counterexample((), decimal_text(left), decimal_text(right))
    reason = f"the sides come to {sides.left} and {sides.right}"
    if (left > right) - (left < right) in ALLOWED_SIGNS[link.comparison]:
        return Verdict(claim, "proved", reason=reason)
    return Verdict(claim, "refuted", counterexample=sides, reason=reason)


def _combined(claim: Claim, verdicts: list[Verdict]) -> Verdict:
    """The verdict on a chain, from those on its links."""
    for outcome in ("refuted", "undecided"):
        if first := next((v for v in verdicts if v.outcome == outcome), None):
            return first
    return Verdict(
        claim,
        "proved",
        "rounded" if any(verdict.scope == "rounded" for verdict in verdicts) else "general",
        tuple({fact.words or fact: fact for one in verdicts for fact in one.conditions}.values()),
        reason="; ".join(filter(None, (verdict.reason for verdict in verdicts))),
    )


def _judge_link(claim: Claim, link: Relation, budget: Budget) -> Verdict:
    try:
        return _decided(claim, link, budget)
    except OutOfReachError as error:
        return Verdict(claim, "undecided", reason=str(error))
    except RecursionError:
        return Verdict(claim, "undecided", reason="the formula is nested too deeply")


def _decided(claim: Claim, link: Relation, budget: Budget) -> Verdict:
    context = claim.context
    budget.check()
    may_be_rounded = link.comparison == "=" and has_decimals(link, context)
    if may_be_rounded and (rounding := _arithmetic(link, context, budget)):
        return _rounded_verdict(claim, link, rounding)
    glance = try_relation(link, context, budget=budget.share(_GLANCE_SECONDS))
    obstacle, undefined = "", False
    if not glance.counterexample:
        proof = prove(link, context, budget.share(_PROOF_SECONDS))
        if isinstance(proof, Proof):
            return _from_proof(claim, proof, budget)
        if proof.counterexample:
            return Verdict(claim, "undecided", reason=proof.reason)
        obstacle, undefined = proof.reason, proof.undefined
    if doubt := _doubt(replace(claim, links=(link,))):
        return Verdict(claim, "undecided", reason=doubt)
    trial = try_relation(link, context, thorough=True, budget=budget.share(_SEARCH_SECONDS))
    counterexample = trial.counterexample or glance.counterexample
    if counterexample is None:
        reason = _why_undecided(obstacle, trial.agreements, trial.reason or glance.reason)
        # Agreement on the few data where the sides have values would read as support.
        misleading = undefined and trial.agreements
        return Verdict(claim, "undecided", reason=obstacle if misleading else reason)
    if may_be_rounded and _differs_only_by_rounding(link, context, budget):
        reason = (
            "the sides are not exactly equal, but on the data tried they differ only by rounding"
        )
        return Verdict(claim, "undecided", "rounded", reason=reason)
    return Verdict(claim, "refuted", counterexample=counterexample)


def _doubt(claim: Claim) -> str:
    """Why a counterexample would show nothing: the author means more than was read."""
    if doubtful := unexplained(claim):
        return hint(doubtful, claim.context)
    if ALIKE in claim.context.conventions:
        return "of identical distributions, only the equal means and variances are known"
    glossary, stated = Glossary(claim.context), [fact.relation for fact in claim.context.facts]
    calls = [x for x in _nodes(stated) if isinstance(x, Apply) and not claim.context.meaning(x)]
    for node in _nodes(claim.links):
        if isinstance(node, Apply) and node not in calls:
            if known := next((each for each in calls if each.name == node.name), None):
                return f"{pretty(known)} is assumed at one point only; define it with `let`"
        if isinstance(node, Derivative):
            found, variable = glossary.mentions([node.body]), {variable_name(node.variable)}
            if found.names and not found.averages and found.names.isdisjoint(variable):
                return _not_dependent(node.body, node.variable)
            for fact in (each for each in stated if each.comparison == "="):
                is_held = isinstance(fact.left, Sym) and fact.left.name in found.names - variable
                if is_held and variable & names(fact.right):
                    return _not_dependent(fact.left, node.variable)
    return ""


def _not_dependent(body: Expr, variable: Expr) -> str:
    return f"{pretty(body)} is not known to depend on {pretty(variable)}; say how with `let`"


def _nodes(relations: Iterable[Relation]) -> Iterator[Expr]:
    return (x for each in relations for side in (each.left, each.right) for x in walk(side))


def _from_proof(claim: Claim, proof: Proof, budget: Budget) -> Verdict:
    """Contradictory assumptions would prove anything, so some data must be seen to meet them."""
    if not proof.witnessed:
        conditional = claim.context.assuming(*proof.conditions)
        witnesses = generic_data(proof.relation, conditional, budget.share(_SEARCH_SECONDS))
        if next(witnesses, None) is None:
            reason = (
                "it follows from the assumptions, but no data were found that meet them all; "
                "check that they do not contradict each other"
            )
            return Verdict(claim, "undecided", reason=reason)
        return Verdict(claim, "proved", conditions=proof.conditions + _limits_exist(claim, proof))
    return Verdict(claim, "proved", conditions=proof.conditions)


def _limits_exist(claim: Claim, proof: Proof) -> tuple[Fact, ...]:
    """The algebra cancels equal integrals and series without asking whether they converge."""
    whole = unfolded(proof.relation.left - proof.relation.right, claim.context)
    limits = (
        node
        for node in walk(whole)
        if isinstance(node, Integral) or (isinstance(node, Sum) and node.high == Const("infinity"))
    )
    return tuple(
        Fact(Relation(x, "=", x), f"${latex(x)}$ converges") for x in dict.fromkeys(limits)
    )


def _why_undecided(obstacle: str, agreements: int, trouble: str) -> str:
    if agreements:
        tried = f"all {agreements} data sets" if agreements > 1 else "the one data set"
        return f"it held on {tried} tried, but no proof was found: {obstacle}"
    if trouble == NO_DATA:
        return f"{trouble}; check that they do not contradict each other ({obstacle})"
    if trouble == obstacle:
        return obstacle
    return f"no proof was found ({obstacle}), and it could not be tried on data ({trouble})"


def _arithmetic(link: Relation, context: Context, budget: Budget) -> Rounding | None:
    """The comparison of two sides that are plain numbers, unless they are exactly equal."""
    try:
        rounding = compare_rounded(link, context, budget=budget.share(_GLANCE_SECONDS))
    except DeriveError:
        return None
    return None if rounding.outcome == "exact" else rounding


def _differs_only_by_rounding(link: Relation, context: Context, budget: Budget) -> bool:
    outcomes = []
    for data in islice(generic_data(link, context, budget), _DATA_SETS_FOR_ROUNDING):
        try:
            outcomes.append(compare_rounded(link, context, others=data, budget=budget))
        except DeriveError:
            continue
    return any(r.outcome != "exact" for r in outcomes) and all(r.agrees for r in outcomes)


def _rounded_verdict(claim: Claim, link: Relation, rounding: Rounding) -> Verdict:
    """The verdict on an equation between printed numbers."""
    if rounding.agrees:
        return Verdict(claim, "proved", "rounded", reason=rounding.words)
    if rounding.outcome == "doubtful":
        return Verdict(claim, "undecided", "rounded", reason=rounding.words)
    repair = None
    if fixed := rounding.corrected:
        new, old = (
            (fixed.left, link.left) if fixed.right is link.right else (fixed.right, link.right)
        )
        repair = Repair((fixed,), f"with {pretty(new)} in place of {pretty(old)}")
    sides = Counterexample((), rounding.left, rounding.right)
    return Verdict(
        claim, "refuted", "rounded", counterexample=sides, repair=repair, reason=rounding.words
    )
