"""Giving free names, I, 𝟏 and 0 the shapes that make a formula conform."""

from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from derive.core import expr as tree
from derive.core.errors import NotationError, ShapeError
from derive.core.expr import ONE, ZERO, Call, Expr, Filled, Mul, N, Shape, Sym
from derive.core.shapes import SCALAR, shape_of, total_size
from derive.core.tree import children, map_children, substitute, walk, with_children
from derive.notation.glossary import Form, Glossary, form_of, names_in
from derive.notation.kinds import Kind
from derive.notation.sizes import UNKNOWN, Sizes, is_arbitrary

MAX_ATTEMPTS = 400
# A large formula gets fewer attempts.
MAX_WORK = 40_000
Shaped = tuple[Expr, Shape]


@dataclass(frozen=True)
class Fitted:
    sides: tuple[Expr, ...]
    # The arbitrary sizes of the context's free matrices that this formula has fixed.
    resized: Mapping[Expr, Expr]
    broadcast: bool


class _MisfitError(Exception):
    def __init__(self, fault: str, *culprits: Expr) -> None:
        self.fault, self.culprits = fault, culprits


def fitted(
    sides: Sequence[Expr],
    glossary: Glossary,
    kinds: Mapping[Form, tuple[Kind, ...]],
    *,
    resize: bool = False,
    strict: bool = True,
) -> Fitted:
    """Try the likeliest kinds first, then vary only the names that took part in a misfit.

    If nothing conforms and `strict` is off, the formula is returned with its likeliest shapes.
    """
    faults: list[str] = []
    work = sum(1 for side in sides for _ in walk(side)) + len(kinds) ** 2
    for broadcast in (False, True):
        start = dict.fromkeys(kinds, 0)
        scalars = {form: max(0, _place("scalar", kinds[form])) for form in kinds}
        pending, seen = deque([start]), {tuple(start.values())}
        while pending:
            choice = pending.popleft()
            chosen = {form: kinds[form][place] for form, place in choice.items()}
            try:
                return _Attempt(glossary, chosen, broadcast, resize).fit(sides)
            except _MisfitError as misfit:
                faults.append(misfit.fault)
                nodes = (node for culprit in misfit.culprits for node in walk(culprit))
                blamed = {form_of(node) for node in nodes if isinstance(node, Sym)}
            others = [{**choice, f: k} for f in kinds if f in blamed for k in range(len(kinds[f]))]
            for other in [scalars, *others] if _are_plain(kinds) else [*others, scalars]:
                if tuple(other.values()) not in seen:
                    seen.add(tuple(other.values()))
                    pending.append(other)
            if len(faults) > min(MAX_ATTEMPTS, 2 + MAX_WORK // work):
                raise NotationError(
                    "The shapes of the free names cannot be worked out. "
                    "Give them with `assume`, as in 'A is n by p'."
                )
    if strict:
        raise ShapeError(f"The shapes do not conform: {faults[0]}.")
    likeliest = {form: each[0] for form, each in kinds.items()}
    return _Attempt(glossary, likeliest, False, resize, strict=False).fit(sides)


def _place(kind: Kind, kinds: tuple[Kind, ...]) -> int:
    return kinds.index(kind) if kind in kinds else -1


def _are_plain(kinds: Mapping[Form, tuple[Kind, ...]]) -> bool:
    return all("scalar" in each for each in kinds.values())


class _Attempt:
    def __init__(
        self,
        glossary: Glossary,
        kinds: Mapping[Form, Kind],
        broadcast: bool,
        resize: bool,
        *,
        strict: bool = True,
    ) -> None:
        self.strict = strict
        self.glossary, self.may_broadcast, self.broadcast = glossary, broadcast, False
        known = {size for shape in glossary.shapes.values() for size in shape or ()}
        self.arbitrary = {size for size in known if isinstance(size, Sym) and is_arbitrary(size)}
        self.sizes = Sizes(self.arbitrary if resize else ())
        self.shapes: dict[Form, Shape] = {
            form: (self.sizes.fresh(), ONE if kind == "column" else self.sizes.fresh())
            for form, kind in kinds.items()
            if kind != "scalar"
        }
        # Sizes that are n unless something says otherwise.
        self.usually_n: list[Expr] = []
        for (name, indices), (rows, _) in self.shapes.items():
            entries = glossary.standard(name, 1)
            # Where each xᵢ is a vector, x is another like them, and not the list of them all.
            if not indices and glossary.has(entries, 1) and not glossary.shapes.get((entries, 1)):
                self.sizes.equate(rows, glossary.length(name))

    def fit(self, sides: Sequence[Expr]) -> Fitted:
        shaped, _ = self._alike(sides, "the two sides have different shapes", broadcast=False)
        of_free_names = {self.sizes.value(s) for shape in self.shapes.values() for s in shape}
        for size in self.usually_n:
            if self.sizes.value(size) not in of_free_names | self.arbitrary:
                self.sizes.equate(size, N)
        indexed = {n.name for s in sides for n in walk(s) if isinstance(n, Sym) and n.indices}
        for (name, indices), shape in self.shapes.items():
            if not indices and name in indexed and shape[1] == ONE:
                self.sizes.equate(shape[0], N)
        taken = {size.name for size in self.arbitrary}.union(*map(names_in, sides))
        values = self.sizes.settle(taken)
        done = tuple(_tidied(substitute(side, values)) for side in shaped) if values else shaped
        for side in done:
            try:
                shape_of(side)
            except ShapeError as error:
                self._misfit(str(error).partition(": ")[2].rstrip("."), side)
        resized: dict[Expr, Expr] = {
            size: value for size, value in values.items() if size in self.arbitrary
        }
        return Fitted(tuple(done), resized, self.broadcast)

    def _misfit(self, fault: str, *culprits: Expr) -> None:
        if self.strict:
            raise _MisfitError(fault, *culprits)

    def _same(self, first: Expr, second: Expr, fault: str, *culprits: Expr) -> None:
        if not self.sizes.equate(first, second):
            self._misfit(fault, *culprits)

    def _is_scalar(self, shape: Shape) -> bool:
        return self.sizes.values(shape) == SCALAR

    def _scalar(self, expr: Expr, fault: str) -> Expr:
        value, shape = self.shaped(expr)
        for size in shape:
            self._same(size, ONE, fault, expr)
        return value

    def _alike(
        self, parts: Sequence[Expr], fault: str, *, broadcast: bool
    ) -> tuple[tuple[Expr, ...], Shape]:
        """Terms or sides, which have one shape. A plain 0 or 1 takes that of the others."""
        shaped = [self.shaped(part) for part in parts]
        whole = next((shape for _, shape in shaped if not self._is_scalar(shape)), SCALAR)
        done = []
        for part, (value, shape) in zip(parts, shaped, strict=True):
            if self._is_scalar(shape) and not self._is_scalar(whole):
                is_column = self.sizes.value(whole[1]) == ONE
                if value == ZERO or (value == ONE and is_column):
                    value, shape = Filled("zeros" if value == ZERO else "ones", whole), whole
                elif broadcast and is_column:
                    self.broadcast, shape = True, whole
                    value = _times_ones(value, Filled("ones", whole))
            for size, other in zip(shape, whole, strict=True):
                self._same(size, other, fault, part, *parts)
            done.append(value)
        return tuple(done), whole

    def shaped(self, expr: Expr) -> Shaped:
        match expr:
            case Sym():
                return self._symbol(expr)
            case tree.Add(terms):
                fault = "terms of different shapes are added"
                terms, shape = self._alike(terms, fault, broadcast=self.may_broadcast)
                return tree.Add(terms), shape
            case Mul():
                return self._product(expr)
            case Filled() | tree.Unit():
                return self._filled(expr)
            case Call():
                return self._call(expr)
            case tree.Grid():
                return self._grid(expr)
            case tree.Div(top, bottom):
                value, shape = self.shaped(top)
                return tree.Div(value, self._scalar(bottom, "a matrix is used as a divisor")), shape
            case tree.Pow(base, exponent):
                value, shape = self.shaped(base)
                fault = "a matrix that is not square is inverted or raised to a power"
                self._same(*shape, fault, base)
                return tree.Pow(value, self._scalar(exponent, "a matrix is an exponent")), shape
            case tree.Derivative():
                return self._derivative(expr)
            case tree.Apply():
                return self._applied(expr)
            case tree.Product() | tree.Extreme() | tree.Integral() | tree.Stack():
                body = self._scalar(expr.body, "only a sum can run over matrices")
                return replace(expr, body=body), getattr(expr, "shape", SCALAR)
            case tree.Num() | tree.Const():
                return expr, SCALAR
        first, *others = children(expr)
        value, shape = self.shaped(first)
        value = with_children(expr, (value, *others))
        if isinstance(expr, tree.Entry):
            if self._is_scalar(shape):
                self._misfit("a scalar has a subscript", first)
            return value, SCALAR
        return value, shape[::-1] if isinstance(expr, tree.Transpose) else shape

    def _symbol(self, sym: Sym) -> Shaped:
        if len(sym.indices) == 2 and (shape := self.shapes.get((sym.name, 0))):
            return tree.Entry(Sym(sym.name, (), shape), sym.indices), SCALAR
        shape = sym.shape or self.shapes.get(form_of(sym))
        if shape and not sym.shape and not sym.indices and shape[1] == ONE:
            name, i = self.glossary.standard(sym.name, 1), tree.symbol("i")
            if self.glossary.context.meaning(Sym(name, (i,))) and not self.glossary.shapes[name, 1]:
                return tree.Stack(Sym(name, (i,)), i, None, shape), shape
            sym = Sym(name) if self.glossary.shapes.get((name, 1), True) is None else sym
        return Sym(sym.name, sym.indices, shape), shape or SCALAR

    def _filled(self, expr: Filled | tree.Unit) -> Shaped:
        if isinstance(expr, tree.Unit):
            size = self._size(expr.size)
            return tree.Unit(expr.position, size), (size, ONE)
        if expr.kind == "zeros":
            rows, columns = (
                self.sizes.fresh(may_be_one=True) if size == UNKNOWN else size
                for size in expr.shape
            )
        else:
            rows = self._size(expr.shape[0])
            columns = rows if expr.shape[1] == UNKNOWN else expr.shape[1]
        return Filled(expr.kind, (rows, columns)), (rows, columns)

    def _size(self, size: Expr) -> Expr:
        if size == UNKNOWN:
            self.usually_n.append(size := self.sizes.fresh())
        return size

    def _product(self, product: Mul) -> Shaped:
        """As `product_shape`: neighbours that multiply to 1×1 are a scalar."""
        runs: list[Shape] = []
        factors = []
        for place, factor in enumerate(product.factors):
            after_matrix = runs and self.sizes.value(runs[-1][1]) != ONE
            before_ones = product.factors[place + 1 : place + 2] == (_ONES.T,)
            value, shape = self.shaped(
                _ONES if factor == ONE and (after_matrix or before_ones) else factor
            )
            factors.append(value)
            if self._is_scalar(shape):
                continue
            runs.append(shape)
            while len(runs) > 1 and self.sizes.equate(runs[-2][1], runs[-1][0]):
                runs[-2:] = [(runs[-2][0], runs[-1][1])]
                if self._is_scalar(runs[-1]):
                    runs.pop()
        if len(runs) > 1:
            self._misfit("the factors of a product do not conform", product)
        return Mul(tuple(factors)), runs[0] if runs else SCALAR

    def _call(self, call: Call) -> Shaped:
        args, shapes = zip(*map(self.shaped, call.args), strict=True)
        (rows, columns), function = shapes[0], call.function
        if function == "abs" and self.sizes.value(columns) != ONE:
            function = "det"  # |A|
        value = Call(function, args)
        if function in ("tr", "det"):
            self._same(rows, columns, f"{function} needs a square matrix", call)
        if function in ("tr", "det", "norm"):
            return value, SCALAR
        if function != "E":
            for shape in shapes:
                self._same(shape[1], ONE, f"{function} needs a scalar or a column vector", call)
        return value, (rows, shapes[-1][0] if function in ("Var", "Cov", "diag") else columns)

    def _derivative(self, expr: tree.Derivative) -> Shaped:
        body, above = self.shaped(expr.body)
        by = expr.variable
        if isinstance(by, tree.Transpose) and self._is_scalar(self.shaped(by.arg)[1]):
            by = by.arg
        by, below = self.shaped(by)
        above, below = self.sizes.values(above), self.sizes.values(below)
        value = tree.Derivative(body, by)
        if SCALAR in (above, below):
            return value, below if above == SCALAR else above
        if ONE not in above or ONE not in below:
            self._misfit("a matrix is differentiated by a vector or a matrix", expr)
        outputs = above[0] if above[1] == ONE else above[1]
        return value, (below[0], outputs) if below[1] == ONE else (outputs, below[1])

    def _applied(self, use: tree.Apply) -> Shaped:
        head, args = self.glossary.functions.get(use.name), []
        for place, arg in enumerate(use.args):
            value, shape = self.shaped(arg)
            if head and len(head.args) == len(use.args):
                wanted = shape_of(head.args[place])
                if value == ZERO and wanted != SCALAR:
                    value, shape = Filled("zeros", wanted), wanted
                for size, other in zip(shape, wanted, strict=True):
                    self._same(size, other, "a function's argument has the wrong shape", arg)
            args.append(value)
        return replace(use, args=tuple(args)), use.shape or SCALAR

    def _grid(self, grid: tree.Grid) -> Shaped:
        zero = Filled("zeros", (UNKNOWN, UNKNOWN))
        cells = [[self.shaped(zero if c == ZERO else c) for c in row] for row in grid.rows]
        heights, widths = [row[0][1][0] for row in cells], [shape[1] for _, shape in cells[0]]
        for row, height in zip(cells, heights, strict=True):
            for (_, shape), width in zip(row, widths, strict=True):
                self._same(shape[0], height, "the blocks of a matrix do not line up", grid)
                self._same(shape[1], width, "the blocks of a matrix do not line up", grid)
        for size in heights + widths:
            self.sizes.equate(size, ONE)  # a row or a column of plain zeros
        value = tree.Grid(tuple(tuple(cell for cell, _ in row) for row in cells))
        rows, columns = ([self.sizes.value(size) for size in each] for each in (heights, widths))
        return value, (total_size(rows), total_size(columns))


_ONES = Filled("ones", (UNKNOWN, ONE))


def _times_ones(scalar: Expr, ones: Expr) -> Expr:
    if isinstance(scalar, tree.Neg):
        return tree.Neg(_times_ones(scalar.arg, ones))
    return ones if scalar == ONE else scalar * ones


def _tidied(expr: Expr) -> Expr:
    return ZERO if expr == Filled("zeros", SCALAR) else map_children(expr, _tidied)
