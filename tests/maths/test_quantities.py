from fourdmem_harness.maths.structure import readings
from fourdmem_harness.maths.values import UnreadableError, show, unread_part
from fourdmem_harness.maths.worker import check_here


def read(text):
    (quantity,) = readings(text)
    if part := unread_part(quantity):
        raise UnreadableError(part.why)
    return show(quantity) + (f" or {show(quantity.measured)}" if quantity.measured else "")


def verdict(gold, answer):
    return check_here(gold, answer).verdict.value


def test_a_quantity_is_read_with_its_unit(gives):
    table = {
        r"3 \pmod{7}": "3 [mod 7]",
        "3 (mod 7)": "3 [mod 7]",
        "1st": "1",
        "22nd": "22",
        "3rd": "3",
        "4th": "4",
        "$4th$": "4th",
        "2 hours 30 minutes": "2 [hours] 30 [minutes]",
        "5 ft 6 in": "5 [ft] 6 [in]",
        r"$1 \text{hr} 30 \text{min}$": "1 [hr] 30 [min]",
        "2 million 3 km": "unreadable: the word 'million' is not understood there",
        "2 km 3 xy": "unreadable: no operator stands before 3",
        "5m": "5m or 5 [m]",
        "$5 m$": "5 m or 5 [m]",
        "5 m": "5 [m]",
        "5m/s": "5m/s or 5 [m/s]",
        "1+5%": "1+5%",
        "(1+5)%": "(1+5) * 1/100",
        r"\frac{x}{2}%": r"\frac{x}{2} * 1/100",
        r"\sqrt{2}%": r"\sqrt{2}%",
        "-(2)%": "-(2) * 1/100",
        r"\sin 30°": r"\sin 30°",
        r"\arcsin(1)°": r"\arcsin(1) [°]",
        "10° + 20°": "10° + 20°",
        r"\sin 3 km": r"\sin 3 [km]",
        "(1+2)°": "(1+2) [°]",
        "3 million km": "3 * 1000000 [km]",
    }
    gives(read, table)


def test_units_and_multipliers_scale_the_value(gives):
    table = {
        (r"3 \pmod 7", "3 (mod 7)"): "true",
        (r"3 \pmod 7", r"3 \pmod 8"): "false",
        ("150 min", "2 hours 30 minutes"): "true",
        ("150 min", "30 minutes 2 hours"): "error",
        ("5 km", "2 km 3 km"): "error",
        ("2 km", "2 km 3 sec"): "error",
        ("1 mile", "1.609 km"): "error",
        ("1 mile", "1.7 km"): "false",
        ("5 km", "5 cats"): "error",
        ("1/3", "33.333333%"): "true",
        ("1/3", "33.333334%"): "false",
        ("0.03", "(1+2)%"): "true",
        ("0.3", "(1+2)%"): "false",
    }
    gives(verdict, table)
