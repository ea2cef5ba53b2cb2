//! What a member writes that must stay out of the user's history.

use super::{launch, once};
use crate::support::Sandbox;

#[test]
fn secrets_and_by_products_stay_out_even_if_the_member_commits_them() {
    let key = ["AKIA", "Q7R2M4T6Z3B5N2WD"].concat();
    let writes =
        format!("mkdir __pycache__; touch __pycache__/a.pyc; echo A=1 > .env; echo {key} > keys.py; echo a > a.py");
    for commits in ["", "git add -A; git commit -qm Mine"] {
        let sandbox = Sandbox::new().agent(&format!("{writes}; {commits}"));
        let work = once(&sandbox, &launch(&sandbox, &[]), "ended")["work"].clone();
        assert_eq!(sandbox.git(&["log", "--format=", "--name-only"]), "a.py\nREADME.md", "{work:#}");
        assert_eq!(sandbox.git(&["show", &format!("{}:keys.py", work["kept_on"].as_str().unwrap())]), key);
        for said in ["`__pycache__`", "`.env` was not asked for", "`keys.py` gains"] {
            assert!(work["notes"].to_string().contains(said), "{work:#}");
        }
    }
}
