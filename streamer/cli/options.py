"""Options that several commands share. A group is a dataclass whose fields are flags."""

import dataclasses
import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from streamer import choices
from streamer.errors import StreamerError
from streamer.settings import Broker, Format, ReadOptions, SaslMechanism, read_scale

if TYPE_CHECKING:
    from streamer.store.facts import ScorerFact

T = TypeVar("T")

DEFAULT_DATA = Path("streamer-data")


def setting(name: str, help: str, **options: Any) -> Any:
    """A flag that a STREAMER_* variable can also set."""
    flag = name.partition("/")[0].removeprefix("--")
    return typer.Option(name, envvar="STREAMER_" + flag.upper().replace("-", "_"), help=help, **options)


Data = Annotated[Path, setting("--data", "The state folder.", metavar="DIR")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON Lines and nothing else.")]
Method = Annotated[choices.Method, typer.Option(help="How to recommend.")]
TieWeight = Annotated[
    float | None, typer.Option(min=0, max=100, help="Weight of social ties; 0 turns them off.")
]
K = Annotated[int, typer.Option("-k", "--k", min=1, max=1000, help="How many.")]


def with_groups(command: Callable[..., T]) -> Callable[..., T]:
    """Spread each dataclass parameter of a command into its fields, as Typer only knows flat flags."""
    parameters = inspect.signature(command).parameters
    groups: dict[str, Any] = {
        name: each.annotation
        for name, each in parameters.items()
        if dataclasses.is_dataclass(each.annotation)
    }
    flat = [each for name, each in parameters.items() if name not in groups]
    flat += [each for group in groups.values() for each in inspect.signature(group).parameters.values()]

    @functools.wraps(command)
    def gathered(**values: Any) -> T:
        for name, group in groups.items():
            values[name] = group(
                **{field.name: values.pop(field.name) for field in dataclasses.fields(group)}
            )
        return command(**values)

    keywords = [each.replace(kind=inspect.Parameter.KEYWORD_ONLY) for each in flat]
    gathered.__signature__ = inspect.Signature(keywords)  # type: ignore[attr-defined]
    gathered.__annotations__ = {each.name: each.annotation for each in flat}
    return gathered


def _pairs(flag: str, given: list[str] | None, example: str) -> dict[str, str]:
    pairs = [entry.partition("=") for entry in given or ()]
    if not all(field and equals for field, equals, _ in pairs):
        raise StreamerError(f"{flag} takes a field, `=` and a value, as in {flag} {example}.")
    return {field.strip(): value for field, _, value in pairs}


MAP: dict[str, Any] = {"help": "Where a field is, by name or path.", "metavar": "FIELD=COLUMN"}
SET: dict[str, Any] = {"help": "One value for all records.", "metavar": "FIELD=VALUE"}
SCALE: dict[str, Any] = {"help": "The range of the stars, if not 1:5.", "metavar": "LOW:HIGH"}
IGNORE: dict[str, Any] = {"help": "A column that is not to be read.", "metavar": "COLUMN"}
UNRATED: dict[str, Any] = {"help": "The rating that stands for none, such as 0.", "metavar": "NUMBER"}
FORMAT: dict[str, Any] = {"help": "Whose records they are, if their shape does not tell."}
FILTER: dict[str, Any] = {"help": "Take only the records that this is true of.", "metavar": "JMESPATH"}
CONFIG: dict[str, Any] = {"help": "TOML, with a [[source]] for each topic or file.", "metavar": "FILE"}


@dataclass
class FieldFlags:
    map_: Annotated[list[str] | None, typer.Option("--map", **MAP)] = None
    set_: Annotated[list[str] | None, typer.Option("--set", **SET)] = None
    scale: Annotated[str | None, typer.Option("--scale", **SCALE)] = None
    ignore: Annotated[list[str] | None, typer.Option("--ignore", **IGNORE)] = None
    unrated: Annotated[float | None, typer.Option("--unrated", **UNRATED)] = None
    format_: Annotated[Format, typer.Option("--format", **FORMAT)] = "auto"
    filter_: Annotated[str | None, typer.Option("--filter", **FILTER)] = None

    def layout(self) -> dict[str, Any]:
        return {
            "mapping": _pairs("--map", self.map_, "user=customer.id"),
            "fixed": _pairs("--set", self.set_, "kind=friend"),
            "scale": read_scale(self.scale) if self.scale else None,
            "ignore": [name for entry in self.ignore or () for name in {entry, *entry.split(",")}],
            "unrated": self.unrated,
            "format": self.format_,
            "filter": self.filter_,
        }


@dataclass
class FileFlags(FieldFlags):
    columns: Annotated[str | None, typer.Option(help="Names for a file with no header.", metavar="A,B,C")] = (
        None
    )
    encoding: Annotated[str, typer.Option(help="The text encoding, such as latin-1.")] = "utf-8"
    delimiter: Annotated[str | None, typer.Option(help="What separates columns, if it cannot be told.")] = (
        None
    )
    time_format: Annotated[str | None, typer.Option(help="How dates are written, such as %d/%m/%Y.")] = None
    refused: Annotated[Path | None, typer.Option(help="Save refused rows here.", metavar="FILE")] = None

    def options(self) -> ReadOptions:
        return ReadOptions(
            columns=[name.strip() for name in self.columns.split(",")] if self.columns else None,
            encoding=self.encoding,
            delimiter=self.delimiter,
            time_format=self.time_format,
            **self.layout(),
        )


@dataclass
class ScorerFlags:
    converter: Annotated[choices.Converter | None, setting("--converter", "How text becomes stars.")] = None
    confidence: Annotated[
        str | None,
        setting("--confidence", "auto, ptd, interpolated, learned, none, or a table such as 0:0.2,0.2:1."),
    ] = None
    lexicon: Annotated[
        str | None,
        setting("--lexicon", "A folder with Hu and Liu's two word lists, or `vader`.", metavar="DIR"),
    ] = None
    model: Annotated[
        str | None,
        setting("--model", "For `neural`: a name on the Hugging Face Hub, or a folder.", metavar="NAME"),
    ] = None
    budget: Annotated[
        float | None,
        setting("--budget", "For `neural`: the share of stored texts that it may read.", min=0, max=1),
    ] = None

    def facts(self, training: bool | None = None) -> list["ScorerFact"]:
        from streamer.engine.models.scorers import setting_facts

        return setting_facts(**vars(self), training=training)


Training = Annotated[
    bool | None,
    setting(
        "--train/--no-train", "Whether the converter and the ranker train themselves. Stored; on at first."
    ),
]


@dataclass
class BrokerFlags:
    broker: Annotated[
        str | None, setting("--broker", "Kafka's host:port, comma-separated.", metavar="HOSTS")
    ] = None
    prefix: Annotated[str, setting("--prefix", "What the topics' names start with.")] = Broker.prefix
    partitions: Annotated[int, setting("--partitions", "For topics that are created.", min=1)] = (
        Broker.partitions
    )
    tls: Annotated[bool, setting("--tls", "Connect to Kafka with TLS.")] = False
    tls_ca: Annotated[Path | None, setting("--tls-ca", "The authority to trust, as PEM. Implies --tls.")] = (
        None
    )
    tls_cert: Annotated[Path | None, setting("--tls-cert", "A client certificate, as PEM.")] = None
    tls_key: Annotated[Path | None, setting("--tls-key", "The client certificate's key, as PEM.")] = None
    sasl_mechanism: Annotated[SaslMechanism, setting("--sasl-mechanism", "How to log in.")] = (
        Broker.sasl_mechanism
    )
    sasl_user: Annotated[str | None, setting("--sasl-user", "The name to log in to Kafka with.")] = None
    sasl_password: Annotated[str | None, setting("--sasl-password", "Better set by its variable.")] = None
    oauth_url: Annotated[str | None, setting("--oauth-url", "Where OAUTHBEARER gets its tokens.")] = None
    oauth_scope: Annotated[str | None, setting("--oauth-scope", "The scope to ask for.")] = None
    oauth_extensions: Annotated[
        str | None, setting("--oauth-extensions", "Sent to Kafka with the token.", metavar="A=1,B=2")
    ] = None
    aws_region: Annotated[str | None, setting("--aws-region", "The cluster's region, for AWS_MSK_IAM.")] = (
        None
    )

    def settings(self) -> Broker | None:
        values = dict(vars(self))
        hosts = values.pop("broker")
        return Broker(hosts, **values) if hosts else None
