"""From a file to baskets."""

from benchmarks.jobs import Job, Tool, data_file


def reader(function, name):
    def prepare(scale):
        import dmkit

        return lambda: getattr(dmkit, function)(data_file(name))

    return Tool("dmkit", prepare)


def plain_csv(scale):
    import polars as pl

    # Unaided, polars takes the invoice numbers for integers and fails at the first return.
    types = {"InvoiceNo": pl.String}
    return lambda: pl.read_csv(data_file("online_retail.csv.gz"), schema_overrides=types)


def python_loop(scale):
    def split_lines():
        with data_file("retail.dat").open() as lines:
            return [line.split() for line in lines]

    return split_lines


JOBS = [
    Job(
        "reading",
        "online_retail, a log",
        reader("read_log", "online_retail.csv.gz"),
        [Tool("polars read_csv", plain_csv, answer=None)],
        goal=1 / 3,
        answer=20_728,
    ),
    Job(
        "reading",
        "retail, a basket a line",
        reader("read_baskets", "retail.dat"),
        [Tool("a Python loop", python_loop)],
        goal=1,
        answer=88_162,
    ),
]
