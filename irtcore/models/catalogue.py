"""Every treatment and rating model. The library, command line, pages, docs and tests all read this."""

from collections.abc import Mapping

from irtcore.errors import ModelError
from irtcore.models.entries import Model, RatingModel, Treatment

_ITEM = r"P(Y_i = 1 \mid \xi) = \sigma(\alpha_i (\xi - \beta_i))"
_FRACTION = r"\ell_{ni} = c \log P_i(\xi) + (1 - c) \log (1 - P_i(\xi))"


def _with_indicator(logit: str) -> str:
    return rf"{_ITEM}, \quad P(D_i = 1) = \sigma({logit})"


def _adjacent(logit: str) -> str:
    return rf"\operatorname{{logit}} P(X_{{ni}} = k \mid X_{{ni}} \in \{{k - 1, k\}}) = {logit}"


_TREATMENTS = (
    Treatment(
        name="complete",
        label="Complete data",
        source="Simulations only",
        summary="Fits the answers as they were before any went missing. It is the yardstick for the others.",
        equation=_ITEM,
        omitted="restored",
    ),
    Treatment(
        name="ignore",
        label="Ignored",
        phrase="ignoring blanks",
        source="Rose (2013), 3 and 4.5.2",
        summary="Missing cells drop out of the likelihood. Right if, given the answers seen, "
        "skipping says nothing more about ability.",
        equation=_ITEM,
    ),
    Treatment(
        name="incorrect",
        label="Scored wrong (IAS)",
        phrase="scoring blanks wrong",
        source="Rose (2013), 4.3.1",
        summary="An omitted item counts as wrong. Right only if nobody skips an item that they would solve.",
        equation=r"P(Y_i = 1, D_i = 1 \mid \xi) = \sigma(\alpha_i (\xi - \beta_i))",
        omitted="wrong",
    ),
    Treatment(
        name="partial",
        label="Partly correct (PCS)",
        phrase="giving blanks partial credit",
        source="Rose (2013), 4.3.2",
        summary="An omitted item earns the credit c. Right only if everyone who skips an item would have "
        "solved it with probability c, whatever their ability.",
        equation=_FRACTION,
        omitted="credit",
    ),
    Treatment(
        name="omission-category",
        label="Own category (NRM)",
        phrase="making blanks a category",
        source="Rose (2013), 4.4",
        summary="Omitted, wrong and correct are unordered categories, each with a free slope. "
        "One dimension has to explain both solving and answering.",
        equation=r"P(R_i = k \mid \xi) \propto \exp(a_{ik} \xi + c_{ik}), \quad "
        r"k \in \{\text{omitted}, \text{wrong}, \text{correct}\}",
        omitted="category",
    ),
    Treatment(
        name="unidimensional",
        label="One dimension for both",
        phrase="one dimension for both",
        source="Rose (2013), 4.4",
        summary="Answers and response indicators measure one dimension. "
        "Right only if ability and propensity correlate perfectly.",
        equation=_with_indicator(r"\gamma_{i1} \xi - \gamma_{i0}"),
        indicators="ability",
    ),
    Treatment(
        name="between",
        label="Two-dimensional (MIRT)",
        phrase="the two-dimensional model",
        source="Rose (2013), 4.5.3.2",
        summary="Answers measure ability, response indicators measure the propensity to answer, and the two "
        "correlate. Right if, given both, skipping does not depend on the answer itself.",
        equation=_with_indicator(r"\gamma_{i1} \theta - \gamma_{i0}"),
        indicators="propensity",
    ),
    Treatment(
        name="within-difference",
        label="Within-item, difference",
        phrase="the within-item difference model",
        source="Rose (2013), 4.5.3.3",
        summary="The two-dimensional model in other coordinates: indicators load on ability and on "
        "propensity minus ability.",
        equation=_with_indicator(r"\gamma_{i1} (\xi + \theta^*) - \gamma_{i0}")
        + r", \quad \theta^* = \theta - \xi",
        indicators="propensity",
        coordinates="difference",
    ),
    Treatment(
        name="within-residual",
        label="Within-item, residual",
        phrase="the within-item residual model",
        source="Rose (2013), 4.5.3.3",
        summary="The two-dimensional model in other coordinates: indicators load on ability and on the part "
        "of the propensity that ability does not explain.",
        equation=_with_indicator(r"\gamma_{i1} (b \xi + \tilde\theta) - \gamma_{i0}")
        + r", \quad \operatorname{Cov}(\xi, \tilde\theta) = 0",
        indicators="propensity",
        coordinates="residual",
    ),
    Treatment(
        name="within-relaxed",
        label="Within-item, relaxed",
        phrase="the relaxed within-item model",
        source="Rose (2013), 4.5.3.3",
        summary="As the residual form, but skipping may depend on ability more for some items "
        "than for others.",
        equation=_with_indicator(r"\gamma_{i\xi} \xi + \gamma_{i1} \tilde\theta - \gamma_{i0}"),
        indicators="ability-and-propensity",
    ),
    Treatment(
        name="latent-regression",
        label="Latent regression",
        source="Rose (2013), 4.5.4",
        summary="Missing cells are ignored, and ability is regressed on a stand-in for the propensity and "
        "on any covariates. Right if these carry all that skipping says about ability.",
        equation=_ITEM + r", \quad \xi = b_0 + b_1 \bar D + \mathbf{b}^\top \mathbf{Z} + \zeta",
        background="regression",
    ),
    Treatment(
        name="strata",
        label="Multi-group",
        source="Rose (2013), 4.5.5",
        summary="Missing cells are ignored, and persons are grouped by how much they answered. "
        "Each stratum has its own mean and variance of ability.",
        equation=_ITEM + r", \quad \xi \mid \text{stratum } s \sim N(\mu_s, \sigma_s^2)",
        background="strata",
    ),
    Treatment(
        name="joint",
        label="Omitted and not reached",
        phrase="the joint model",
        source="Rose (2013), 4.5.6",
        summary="The two-dimensional model for omissions among the items reached, with ability and "
        "propensity regressed on how many were reached.",
        equation=_with_indicator(r"\gamma_{i1} \theta - \gamma_{i0}")
        + r", \quad E(\xi, \theta \mid S) = \mathbf{b}_0 + \mathbf{b}_1 S",
        indicators="propensity",
        background="reached",
    ),
    Treatment(
        name="mislevy-wu",
        label="Answer-dependent (Mislevy–Wu)",
        phrase="the Mislevy–Wu model",
        source="Mislevy & Wu (1996); Robitzsch (2021)",
        summary="The two-dimensional model, in which answering also depends on whether the answer would be "
        "right. At λ = 0 it is that model, and at large λ it comes close to scoring omissions wrong.",
        equation=_ITEM
        + r", \quad P(D_i = 1 \mid Y_i = y) = \sigma(\gamma_{i1} \theta - \gamma_{i0} + \lambda y)",
        indicators="propensity",
        answer_dependent=True,
    ),
    Treatment(
        name="listwise",
        label="Complete cases",
        phrase="using complete cases only",
        source="Rose (2013), 4.1",
        summary="Only persons who answered everything are used. Right only if they are a random sample.",
        equation=_ITEM + r", \quad \text{persons with all } D_i = 1",
        omitted="dropped",
    ),
    Treatment(
        name="item-mean",
        label="Item's mean",
        phrase="filling in the item's mean",
        source="Rose (2013), 4.3",
        summary="An omitted item earns the mean score of those who answered it, whoever skipped it.",
        equation=_FRACTION + r", \quad c = \bar Y_{\cdot i}",
        omitted="item-mean",
    ),
    Treatment(
        name="person-mean",
        label="Person's mean",
        phrase="filling in the person's mean",
        source="Rose (2013), 4.3",
        summary="An omitted item earns the person's mean score on the items answered, however hard it is.",
        equation=_FRACTION + r", \quad c = \bar Y_{n \cdot}",
        omitted="person-mean",
    ),
)

_RATING_MODELS = (
    RatingModel(
        name="rsm",
        label="Rating scale",
        source="Andrich (1978)",
        summary="No styles. Items differ in location and share their steps, mirrored for reversed items.",
        equation=_adjacent(r"\theta_n - \beta_i - \tau_k"),
        slopes="equal",
        thresholds="shared",
    ),
    RatingModel(
        name="pcm",
        label="Partial credit",
        source="Masters (1982)",
        summary="No styles. Each item has its own thresholds, which are the same for everyone.",
        equation=_adjacent(r"\theta_n - b_{ik}"),
    ),
    RatingModel(
        name="gpcm",
        label="Generalised partial credit",
        source="Muraki (1992)",
        summary="No styles. Each item has its own thresholds and its own slope.",
        equation=_adjacent(r"\alpha_i (\theta_n - b_{ik})"),
        slopes="free",
    ),
    RatingModel(
        name="grm",
        label="Graded response",
        source="Samejima (1969)",
        summary="No styles. Each item has its own slope, and ordered thresholds that divide all lower "
        "categories from all higher ones.",
        equation=r"\operatorname{logit} P(X_{ni} \ge k) = \alpha_i (\theta_n - b_{ik})",
        slopes="free",
        link="cumulative",
    ),
    RatingModel(
        name="nrm",
        label="Nominal response",
        source="Bock (1972)",
        summary="No styles. Each category of each item has its own slope, so their order is estimated.",
        equation=_adjacent(r"\alpha_{ik} (\theta_n - b_{ik})"),
        slopes="category",
    ),
    RatingModel(
        name="random-threshold",
        label="Random threshold",
        source="Wang, Wilson & Shih (2006)",
        summary="Each person shifts each threshold, independently of the other thresholds and of the traits.",
        equation=_adjacent(r"\theta_n - b_{ik} + \delta_{nk}"),
        shifts="threshold",
        style_distribution="independent",
    ),
    RatingModel(
        name="generalized-random-threshold",
        label="Generalised random threshold",
        source="Wang & Wu (2011)",
        summary="Independent shifts of each threshold, with an item's slope acting on trait and "
        "shifts alike.",
        equation=_adjacent(r"\alpha_i (\theta_n - b_{ik} + \delta_{nk})"),
        slopes="free",
        shifts="threshold",
        style_slopes="trait",
        style_distribution="independent",
    ),
    RatingModel(
        name="mixture",
        label="Mixture",
        source="Rost (1991)",
        summary="Persons belong to latent classes, each with its own thresholds and trait variance.",
        equation=_adjacent(r"\theta_n - b_{cik}"),
        thresholds="class",
    ),
    RatingModel(
        name="constrained-mixture",
        label="Constrained mixture",
        source="Böckenholt & Meiser (2017)",
        summary="Latent classes share the items' locations, and differ only in how far apart thresholds lie.",
        equation=_adjacent(r"\theta_n - \beta_i - \tau_{cik}")
        + r", \quad \Delta\tau_{cik} = a_c + b_c \, \Delta\tau_{1ik}",
        slopes="equal",
        thresholds="class-scaled",
    ),
    RatingModel(
        name="latent-class-factor",
        label="Latent class factor",
        source="Moors (2003)",
        summary="One style on three levels, with estimated scoring weights that the items share.",
        equation=_adjacent(r"\theta_n - b_{ik} + (s_k - s_{k-1}) \, \eta_n")
        + r", \quad \eta_n \in \{-1, 0, 1\}",
        shifts="estimated",
        style_distribution="levels",
    ),
    RatingModel(
        name="latent-class-factor-fixed",
        label="Latent class factor, fixed weights",
        phrase="the latent class factor model with fixed weights",
        source="Morren, Gelissen & Vermunt (2011)",
        summary="One style on three levels, with fixed weights and one slope. "
        "The trait's mean may vary by level.",
        equation=_adjacent(r"\theta_n - b_{ik} + \alpha (s_k - s_{k-1}) \, \eta_n")
        + r", \quad \eta_n \in \{-1, 0, 1\}",
        shifts="fixed",
        style_slopes="common",
        style_distribution="levels-with-trait",
        default_styles=("morren",),
    ),
    RatingModel(
        name="mnrm",
        label="Multidimensional nominal",
        source="Bolt & Johnson (2009)",
        summary="Styles whose scoring weights are estimated, independent of the traits and of each other.",
        equation=_adjacent(r"\theta_n - b_{ik} + \sum_d (s_{dk} - s_{d,k-1}) \, \eta_{nd}"),
        shifts="estimated",
        style_distribution="independent",
    ),
    RatingModel(
        name="category-preference",
        label="Category preference",
        source="Bolt, Lu & Kim (2014)",
        summary="Each person has a liking for each category. The likings sum to 0, and may correlate with "
        "each other and with the traits.",
        equation=_adjacent(r"\theta_n - b_{ik} + \eta_{nk} - \eta_{n,k-1}") + r", \quad \sum_k \eta_{nk} = 0",
        shifts="preference",
    ),
    RatingModel(
        name="threshold-dispersion",
        label="Threshold dispersion",
        source="Jin & Wang (2014)",
        summary="Each person stretches or squeezes the thresholds about the item's location.",
        equation=_adjacent(r"\theta_n - \beta_i - w_n \tau_{ik}") + r", \quad \log w_n \sim N(0, \sigma^2)",
        shifts="dispersion",
        style_distribution="independent",
    ),
    RatingModel(
        name="graded-dispersion",
        label="Graded dispersion",
        source="Samejima (1969); Jin & Wang (2014)",
        summary="The graded response model, in which each person stretches or squeezes the thresholds about "
        "the item's location.",
        equation=r"\operatorname{logit} P(X_{ni} \ge k) = \alpha_i (\theta_n - \beta_i - w_n \tau_{ik}), "
        r"\quad \log w_n \sim N(0, \sigma^2)",
        slopes="free",
        shifts="dispersion",
        style_distribution="independent",
        link="cumulative",
    ),
    RatingModel(
        name="mpcm",
        label="Multidimensional partial credit",
        source="Bolt & Newton (2011); Wetzel & Carstensen (2017); Tutz et al. (2018)",
        summary="Named styles with fixed scoring weights, which may correlate with each other and "
        "with the traits.",
        equation=_adjacent(r"\theta_n - b_{ik} + \sum_d (s_{dk} - s_{d,k-1}) \, \eta_{nd}"),
        shifts="fixed",
    ),
    RatingModel(
        name="gnrm",
        label="Generalised nominal",
        source="Falk & Cai (2016)",
        summary="Named styles with fixed scoring weights, and each item's own slopes on trait and styles.",
        equation=_adjacent(
            r"\alpha_i (\theta_n - b_{ik}) + \sum_d \alpha_{id} (s_{dk} - s_{d,k-1}) \, \eta_{nd}"
        ),
        slopes="free",
        shifts="fixed",
        style_slopes="item",
    ),
    RatingModel(
        name="irtree",
        label="Response tree",
        source="Böckenholt (2012)",
        summary="A rating is a run of decisions: the midpoint or not, agree or disagree, and how strongly. "
        "Only the direction measures the trait.",
        equation=r"P(X_{ni}) = P(\text{midpoint} \mid \eta^{M}_n) \, P(\text{direction} \mid \theta_n) \, "
        r"P(\text{extremity} \mid \eta^{E}_n)",
        shifts="tree",
    ),
)

TREATMENTS: Mapping[str, Treatment] = {model.name: model for model in _TREATMENTS}
RATING_MODELS: Mapping[str, RatingModel] = {model.name: model for model in _RATING_MODELS}
CATALOGUE: Mapping[str, Model] = {**TREATMENTS, **RATING_MODELS}

MAIN_TREATMENTS = ("ignore", "incorrect", "partial", "omission-category", "between")
MAIN_RATING_MODELS = ("pcm", "mpcm")


def find_model(model: str | Model) -> Model:
    """Return the entry of that name. An entry, which may be the user's own, is returned as it is."""
    if isinstance(model, Model):
        if CATALOGUE.get(model.name, model) != model:
            raise ModelError(f"The catalogue has another model called {model.name}. Give yours its own name.")
        return model
    if not isinstance(model, str) or model not in CATALOGUE:
        raise ModelError(f"There is no model {model!r}. Choose from {', '.join(CATALOGUE)}.")
    return CATALOGUE[model]
