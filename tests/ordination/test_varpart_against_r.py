import spectra as sp
from tests.helpers import close
from tests.public_tables import r_results, read_table


def test_the_partition_of_the_mite_data_equals_vegan(shared):
    expected = r_results(shared, "varpart")
    mites = sp.hellinger(read_table(shared, "mite"))
    tables = {"env": read_table(shared, "mite_env"), "pcnm": read_table(shared, "mite_pcnm")}
    fractions = sp.varpart(mites, tables).fractions
    close(fractions, [expected[name] for name in ("env_only", "pcnm_only", "shared", "residual")])
