"""Make every program that is one small slip away from a given one."""

import ast
import copy

OPERATORS = {
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div, ast.Add],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.FloorDiv: [ast.Div],
    ast.Pow: [ast.Mult],
    ast.MatMult: [ast.Mult],
    ast.BitAnd: [ast.BitOr],
    ast.BitOr: [ast.BitAnd],
    ast.Lt: [ast.LtE, ast.Gt, ast.NotEq],
    ast.LtE: [ast.Lt, ast.GtE],
    ast.Gt: [ast.GtE, ast.Lt, ast.NotEq],
    ast.GtE: [ast.Gt, ast.LtE, ast.Eq],
    ast.Eq: [ast.NotEq, ast.LtE, ast.GtE],
    ast.NotEq: [ast.Eq, ast.Lt, ast.Gt],
}
CONFUSED = [
    {"mean", "median", "sum", "max"},
    {"min", "max", "mean"},
    {"argmin", "argmax"},
    {"minimum", "maximum"},
    {"std", "var"},
    {"any", "all"},
    {"zeros", "ones"},
    {"zeros_like", "ones_like"},
    {"log", "log2"},
    {"ceil", "floor"},
    {"nanmedian", "nanmean", "median"},
    {"sort", "argsort", "unique"},
    {"tanh", "sin"},
]


def slips(node, parameters):
    """Yield what might have been written in place of this node."""

    def but(**fields):
        changed = copy.copy(node)
        vars(changed).update(fields)
        return changed

    def confused_with(name):
        return sorted({n for s in CONFUSED if name in s for n in s} - {name})

    match node:
        case ast.BinOp(left, op, right):
            yield from (but(op=new()) for new in OPERATORS.get(type(op), []))
            yield from (left, right)
        case ast.AugAssign(op=op):
            yield from (but(op=new()) for new in OPERATORS.get(type(op), []))
            yield ast.Pass()
        case ast.Compare(ops=[op]):
            yield from (but(ops=[new()]) for new in OPERATORS.get(type(op), []))
        case ast.UnaryOp(operand=operand):
            yield operand
        case ast.IfExp(_, body, orelse):
            yield from (body, orelse)
        case ast.Constant(bool(value)):
            yield but(value=not value)
        case ast.Constant(int(value)):
            yield from (but(value=value + 1), but(value=value - 1))
        case ast.Constant(float(value)):
            yield but(value=1.1 * value if value else 1.0)
        case ast.Attribute(value, "T"):
            yield value
        case ast.Attribute(attr=name):
            yield from (but(attr=new) for new in confused_with(name))
        case ast.Name(name, ast.Load()):
            yield from (but(id=new) for new in confused_with(name))
        case ast.Call(function, arguments, keywords):
            for keyword in keywords:
                yield but(keywords=[k for k in keywords if k is not keyword])
            yield from arguments[:1]
            if isinstance(function, ast.Attribute) and not arguments:
                yield function.value
                if function.attr in ("mean", "sum"):
                    median = ast.parse("np.median", mode="eval").body
                    yield ast.Call(median, [function.value], keywords)
        case ast.Return():
            for name in parameters:
                yield but(value=ast.Name(name, ast.Load()))
        case ast.Break() | ast.Expr(ast.Call()):
            yield ast.Pass()


class _Replace(ast.NodeTransformer):
    def __init__(self, old, new):
        self.old, self.new = old, new

    def visit(self, node):
        return self.new if node is self.old else self.generic_visit(node)


def mutants(definition):
    """Yield the changed line and the code of each mutant of a function."""
    parameters = [argument.arg for argument in definition.args.args]
    original = ast.unparse(definition)
    lines = original.splitlines()
    for place, node in enumerate(ast.walk(ast.parse(original))):
        for slip in slips(node, parameters):
            tree = ast.parse(original)
            old = list(ast.walk(tree))[place]
            source = ast.unparse(_Replace(old, slip).visit(tree))
            changed = [
                line for line in source.splitlines() if line not in lines
            ]
            if changed:
                yield changed[0].strip(), source
