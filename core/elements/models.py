"""Element models of either method, bundled or taught."""

from zipfile import BadZipFile

from core import network
from core.contour import Contour
from core.elements import hmm
from core.elements.context import Context
from core.elements.hmm import UnitHmm
from core.errors import InputError
from core.layers import Segment
from core.network import Network
from core.settings import ElementSettings
from core.weights import unpack

ElementModel = Network | UnitHmm


def model_from_bytes(data: bytes) -> ElementModel:
    try:
        arrays = unpack(data)
        return UnitHmm(**arrays) if "transitions" in arrays else Network(**arrays)
    except (ValueError, TypeError, KeyError, EOFError, BadZipFile) as error:
        raise InputError("This is not a model that Melograph wrote. Download it again.") from error


class Detectors:
    """Both methods on one contour. A taught model takes the place of its method's bundled one."""

    def __init__(
        self, contour: Contour, settings: ElementSettings, taught: ElementModel | None = None
    ) -> None:
        if settings.is_taught and taught is None:
            raise InputError(f"The settings name the model {settings.model}. Give its file too.")
        self.contour = contour
        self.hmm = taught if isinstance(taught, UnitHmm) else hmm.bundled()
        self.context = Context(
            taught if isinstance(taught, Network) else network.bundled("context"), contour
        )
        self._uses_hmm = isinstance(taught, UnitHmm) if taught else settings.model == "pcu-hmm"

    def elements(self) -> list[Segment]:
        return self.hmm.detect(self.contour) if self._uses_hmm else self.context.elements
