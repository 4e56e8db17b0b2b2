"""The forms of expressions, by feature and by type.

`$int`, `$Cell` and the like stand for any expression of that type, and `$T` for one of the form's own type, whose name
is `$type` and whose box is `$Box`. `$x` and `$y` are simple operands of that type and `$s` is a shift count; these keep
their value throughout a form. expressions.py defines the others.
"""


def _forms(text: str) -> list[str]:
    return [form.strip() for line in text.strip().splitlines() for form in line.split(" ; ")]


_NUMBER = """
    $T + $T ; $T - $T ; $T * $T ; $T + $c ; $c - $T ; $T * $c ; - $T ; $T + $T ; $T - $T
"""
_INTEGER = """
    $T & $T ; $T | $T ; $T ^ $T ; $T & $c ; $T | $c ; $T ^ $c ; ~$T
    $T << $s ; $T >> $s ; $T >>> $s ; $T << $int ; $T >> $int ; $T >>> $int ; $T << $long
"""
_DIVISION = """
    $T / ($T | 1) ; $T % ($T | 1) ; $T / $divisor ; $T % $divisor ; $T / $divisor ; $T % $divisor ; $x / $y ; $x % $y
    $x / ($y | 1) + $x % ($y | 1) ; ($T & $c) / $divisor ; ($T >>> $s) % $divisor ; $c / ($T | 1)
    Math.floorMod($T, $divisor) ; Math.floorDiv($T, $divisor) ; $Box.remainderUnsigned($T, $divisor)
"""
_IDENTITY = """
    $x - $x ; $x + $y - $x ; $x - ($x + $y) ; $x - ($x - $y) ; ($T + $c) + $c ; ($T * $c) * $c ; ($x + $c) - ($y + $c)
    - (- $T) ; 0 - $T ; $T + 0 ; $T * 0 ; $T * 1 ; $T * -1 ; $T / 1 ; $T / -1 ; $T / 4 ; $x * $c + $x * $c ; $x + $x
    $x + $y * 4 + $c ; ($x + $c) * $c ; (- $x) * (- $y) ; $T + (- $T)
"""
_BIT_IDENTITY = """
    ($x << $s) | ($x >>> - $s) ; ($x >>> $s) ^ ($x << - $s) ; ($x << $y) | ($x >>> - $y) ; ($x << $s) + ($x >>> $s)
    ($T << $s) >> $s ; ($T << $s) >>> $s ; ($T >> $s) << $s ; ($T << $s) << $shift ; ($T >> $s) >> $shift
    ($T >>> $s) >>> $shift ; ($T >> $s) >>> $shift ; ($T >> $s) & $c ; ($T & $c) >> $s ; ($T & $c) & $c ; ($T | $c) & $c
    ($x ^ $y) ^ $x ; $x & ($x - 1) ; $x & - $x ; ~$T & $T ; ~$T + 1 ; ($T + $c) << $s ; $T << ($int & 31)
    $T >>> ($int & 63) ; ($T & 255) + ($T & 255) ; $x ^ ($x >>> $s)
"""
_SELECTION = """
    $boolean ? $T : $T ; $boolean ? $x : $y ; $boolean ? $c : $c ; $x $order $y ? $x : $y ; $x $order 0 ? - $x : $x
    $boolean ? $x + 1 : $x ; $boolean ? ($type) 1 : 0 ; Math.min($T, $T) ; Math.max($T, $T) ; Math.abs($T)
    Math.max(Math.min($T, $c), $c) ; switch ($int & 3) { case 0 -> $T; case 2 -> $T; default -> $x; }
"""
_BITS = """
    $Box.rotateLeft($T, $int) ; $Box.rotateRight($T, $s) ; $Box.reverseBytes($T) ; $Box.reverse($T)
    $Box.highestOneBit($T) ; $Box.lowestOneBit($T) ; ($type) $Box.bitCount($T) ; ($type) $Box.signum($T)
    ($type) $Box.numberOfLeadingZeros($T) ; ($type) $Box.numberOfTrailingZeros($T) ; Math.addExact($x, $y)
    Math.multiplyExact($x, $y) ; Math.subtractExact($x, $c) ; Math.negateExact($x)
"""
_CONVERSION = "($type) $int ; ($type) $long ; ($type) $float ; ($type) $double\n"
_EFFECT = "$variable++ ; --$variable ; $variable += $T ; $variable = $T"
_COMPARISON = """
    $int $order $int ; $int $order $intConstant ; $int $order 0 ; $long $order $long ; $long $order $longConstant
    $int $order $int ; !$T ; $T && $T ; $T || $T ; $T ^ $T ; $T & $T ; $T == $T ; ($int & $intConstant) == 0
"""

_TEXTS: dict[str, dict[str, str]] = {
    "arithmetic": {
        "int long": _NUMBER + _INTEGER.strip(),
        "float double": _NUMBER + "$T / $T ; $T / $c",
        "boolean": _COMPARISON,
    },
    "division": {"int long": _DIVISION, "float double": "$T % $divisor ; $x % $y", "boolean": "$int % 2 == $small"},
    "identities": {
        "int long": _IDENTITY + _BIT_IDENTITY.strip(),
        "float double": _IDENTITY + "$T + -0f ; $T - 0f ; $x / $x",
        "boolean": """
            $i >= 0 && $i < $j ; $i $order $intConstant && $i $order $intConstant ; $i $order $j || $i $order $j
            $i + $intConstant $order $i ; $i - $j $order 0 ; $i + 1 $order $j + 1 ; (long) $i $order $longConstant
            $i + Integer.MIN_VALUE $order $j + Integer.MIN_VALUE ; ($i & $intConstant) $order $intConstant
            ($i >>> $s) $order $intConstant ; ($i >> $s) $order $small ; (byte) $i $order $intConstant
            (char) $i $order $intConstant ; $i % $intDivisor $order $small ; Math.abs($i) $order 0
            ($long & $longConstant) != 0 ; ($i | $j) $order 0 ; (long) $i $order (long) $j ; (int) $long $order 0
        """,
    },
    "selection": {
        "int long float double": _SELECTION,
        "boolean": "$T ? $T : $T ; Integer.compare($int, $int) $order 0 ; Long.compareUnsigned($long, $long) $order 0",
        "int": "Long.compare($long, $long) ; Integer.compareUnsigned($T, $T)",
    },
    "conversion": {
        "int": _CONVERSION + """(int) (byte) $T ; (int) (short) $T ; (int) (char) $T ; (int) (short) $long
            (int) (byte) $float ; (int) (char) (byte) $T ; (int) ($long >>> 32) ; Float.floatToIntBits($float)""",
        "long": _CONVERSION + """$int & 0xffffffffL ; (long) $int * $int ; (long) $int << 32 | $int ; bits($double)
            (long) ($int + $intConstant) ; (long) (int) $T""",
        "float": _CONVERSION + "Float.intBitsToFloat($int) ; (float) ((double) $T * $T)",
        "double": _CONVERSION + "Double.longBitsToDouble($long) ; (double) (float) $T",
    },
    "floats": {
        "boolean": "$float $order $float ; $double $order $double ; !($double $order $double) ; Float.isNaN($float)",
        "int": "Math.round($float) ; Double.compare($double, $double) ; (int) $double",
        "long": "Math.round($double) ; (long) $float",
        "float double": "Math.fma($T, $T, $T) ; $T * $T + $T ; Math.signum($T) ; ($type) Math.sqrt($T)",
        "double": "Math.floor($T) ; Math.ceil($T) ; Math.rint($T) ; Math.copySign($T, (double) $int)",
    },
    "bits": {
        "int long": _BITS,
        "int": """(int) Short.reverseBytes((short) $T) ; (int) Character.reverseBytes((char) $T)
            Math.toIntExact($long)""",
        "long": "Math.multiplyHigh($T, $T) ; Math.multiplyHigh($T, $c)",
    },
    "effects": {"int long float double": _EFFECT, "int": "opaque($T)"},
    "arrays": {
        "int long float double boolean": "$element",
        "int": "$element ; $element ; $array.length",
    },
    "objects": {
        "int long float double boolean": "$Cell.${type}Value",
        "int": """$Cell.tag ; $Cell.weight() ; (int) $Cell.byteValue ; (int) $Cell.charValue ; (int) $Cell.shortValue
            $Cell.volatileValue ; new Cell.Pair($T, $long).first()""",
        "boolean": "$Cell == $Cell ; $Cell.next == null ; $Cell.next != $Cell ; $Cell instanceof Cell.Heavy",
        "Cell": """new Cell($int) ; new Cell($int, $T) ; new Cell($int, $T).next ; new Cell.Heavy($int, $long, $double)
            $boolean ? $T : $T ; $T.nextOrSelf() ; $T.plus($T) ; $rare ? shared : $T ; new Cell($int)""",
    },
    "locks": {
        "int": "$Cell.add($T) ; $Cell.divide($T)",
        "boolean": "$rare && Thread.holdsLock($Cell)",
    },
    "boxes": {
        "int": """$Integer.intValue() ; $Integer.hashCode() ; (int) Character.valueOf((char) $T)
            (int) Byte.valueOf((byte) $T)""",
        "long": "$Long.longValue() ; $Integer.longValue()",
        "float": "Float.valueOf($T).floatValue()",
        "double": "$Double.doubleValue()",
        "boolean": """$Integer == $Integer ; $Integer.equals($Object) ; $Long != $Long
            Boolean.valueOf($T) == Boolean.TRUE
            Integer.valueOf($i) == Integer.valueOf($i) ; $Double == $Double ; $Integer == Integer.valueOf($small)""",
        "Integer": """Integer.valueOf($int) ; Integer.valueOf($T + 1) ; Integer.valueOf((byte) $int)
            $boolean ? $T : $T""",
        "Long": "Long.valueOf($long) ; Long.valueOf($T + $small) ; $boolean ? $T : $T",
        "Double": "Double.valueOf($double) ; Double.valueOf($T * 2) ; $rare ? null : $T",
    },
    "types": {
        "boolean": """$Object instanceof $class ; $Object == $Object ; $Object == null
            $Object.getClass() == $class.class ; $Object.getClass().isArray() ; $Cell.item == $Object
            System.identityHashCode($o) == System.identityHashCode($o) ; $class.class.isInstance($Object)""",
        "int": "$o instanceof Number ? ((Number) $o).intValue() : $T ; $o instanceof Cell ? ((Cell) $o).tag : $T",
        "Cell": "$o instanceof Cell ? (Cell) $o : $T ; $rare ? (Cell) $Object : $T ; (Cell) opaque($T) ; $T.copy()",
        "Object": """(Object) $Cell ; (Object) $Integer ; (Object) $String ; (Object) $array ; things[$int & 3]
            $Cell.item ; $boolean ? $T : $T ; $rare ? null : $T ; (Object) $Long ; opaque($T)""",
    },
    "library": {
        "int": """$String.length() ; (int) $String.charAt($small & 7) ; $String.indexOf($T) ; $String.hashCode()
            $String.compareTo($String) ; new AtomicInteger($T).addAndGet($T) ; $Cell.exchange($T)
            Optional.of($Integer).orElse(0).intValue() ; Objects.checkIndex(offset, count + 5) ; Objects.hash($T, $long)
            List.of($Cell, $Cell).get($T & 1).tag ; ByteBuffer.allocate(8).putLong($long).getInt($T & 3)""",
        "boolean": "$String.equals($String) ; $String.isEmpty() ; Objects.equals($Integer, $Object)",
        "String": "Integer.toString($int) ; $T.substring($int & 1) ; text + (char) $int ; $boolean ? $T : $T",
    },
    "calls": {"int long float double boolean Cell": "$call"},
    "classes": {
        "int": "$Base.apply($T, $Cell) ; $Shape.apply($T, $Cell) ; $Shape.twice($T) ; $Base.state ; $Base.twice($T)",
        "long": "$rare ? $late.value : $T",
        "boolean": "((Object) $Shape) instanceof $kind ; $Base.getClass() == $kind.class",
        # The casts keep the verifier from loading the class.
        "Base": "(Base) (Object) new $kind() ; $rare ? (Base) (Object) new $kind() : $T ; $boolean ? $T : $T",
        "Shape": "(Shape) $Base ; $rare ? (Shape) $Base : $T",
    },
    "lambdas": {
        "int": "$IntUnaryOperator.applyAsInt($T)",
        "IntUnaryOperator": "$lambda ; $lambda ; $rare ? $T : $T ; $lambda.andThen($lambda)",
    },
}

FEATURES = list(_TEXTS)
# By type, then by feature.
FORMS: dict[str, dict[str, list[str]]] = {}
for _feature, _by_types in _TEXTS.items():
    for _types, _text in _by_types.items():
        for _type in _types.split():
            FORMS.setdefault(_type, {}).setdefault(_feature, []).extend(_forms(_text))

# What a vector unit might do to each lane: first what the simplest one can, then what takes more.
_LANE = "$T + $T ; $T - $T ; $T * $T ; - $T ; $T + $c ; $T - $T\n"
_HARD_LANE = "Math.min($T, $T) ; Math.max($T, $T) ; Math.abs($T) ; $T $order $T ? $T : $T\n"
_INTEGER_LANES = (
    _forms(
        _LANE
        + """$T & $T ; $T | $T ; $T ^ $T ; ~$T ; $T << $s ; $T >> $s ; $T >>> $s ; $T & 255 ; $T ^ $c
        ($T + $T + 1) >>> 1 ; ($type) (byte) $T ; ($type) (char) $T"""
    ),
    _forms(
        _HARD_LANE
        + """$T >> small ; $T >>> offset ; $T << $T ; $T * $c ; $Box.rotateLeft($T, $s) ; ($type) $Box.bitCount($T)
        $T / $divisor"""
    ),
)
_FLOAT_LANES = (
    _forms(_LANE + "$T / $T ; $T * $T + $T ; Math.fma($T, $T, $T) ; ($type) Math.sqrt($T) ; $T * $c ; Math.abs($T)"),
    _forms(_HARD_LANE + "($type) Math.floor($T) ; ($type) Math.rint($T) ; ($type) (int) $T"),
)
LANE_FORMS = {"int": _INTEGER_LANES, "long": _INTEGER_LANES, "float": _FLOAT_LANES, "double": _FLOAT_LANES}
