"""Steps by name. To add one, write its class and give it a line here."""

from pictaxa.learning.step import Step
from pictaxa.registry import Registry

__all__ = ["STEPS", "Step"]

STEPS: Registry[Step] = Registry(
    "step",
    __name__,
    {
        "logistic": "scorers.logistic:Logistic",
        "kernel_ridge": "scorers.kernel_ridge:KernelRidge",
        "prototypes": "scorers.prototypes:Prototypes",
        "label_names": "scorers.label_names:LabelNames",
        "svm": "scorers.svm:Svm",
        "roc_svm": "scorers.roc_svm:RocSvm",
        "balanced_svms": "scorers.balanced_svms:BalancedSvms",
        "lda_svm": "scorers.lda_svm:LdaSvm",
        "visual_dictionary": "scorers.visual_dictionary:VisualDictionary",
        "cca": "scorers.cca:Cca",
        "query_by_example": "scorers.query_by_example:QueryByExample",
        "top_k_medoids": "scorers.top_k_medoids:TopKMedoids",
        "all_medoids": "scorers.all_medoids:AllMedoids",
        "average": "fusion:Average",
        "best_per_label": "fusion:BestPerLabel",
        "blend": "fusion:Blend",
        "cascade": "cascade:Cascade",
        "per_type": "per_type:PerType",
        "place_prior": "place_prior:PlacePrior",
        "prior_scaling": "prior_scaling:PriorScaling",
        "hierarchy_rules": "hierarchy_rules:HierarchyRules",
    },
)
