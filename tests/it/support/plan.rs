//! Writes small plans.

pub(crate) struct PlanFile {
    pub id: String,
    frontmatter: String,
    tasks: Vec<String>,
}

impl PlanFile {
    /// A plan with an id such as `01-02`.
    pub(crate) fn new(id: &str) -> Self {
        Self { id: id.into(), frontmatter: String::new(), tasks: Vec::new() }
    }

    /// Adds frontmatter, such as `wave: 2`.
    pub(crate) fn with(mut self, yaml: &str) -> Self {
        self.frontmatter += &format!("{yaml}\n");
        self
    }

    pub(crate) fn after(self, dependency: &str) -> Self {
        self.with(&format!("depends_on: [\"{dependency}\"]"))
    }

    /// Adds a task that the default agent satisfies: it writes `ID-NUMBER.txt`.
    pub(crate) fn task(self) -> Self {
        let file = format!("{}-{}.txt", self.id, self.tasks.len() + 1);
        self.task_on(&file, &format!("test -f {file}"))
    }

    pub(crate) fn task_on(self, files: &str, check: &str) -> Self {
        let number = self.tasks.len() + 1;
        self.raw_task(&format!(
            "<task type=\"auto\">\n  <name>Task {number}: Write {files}</name>\n  <files>{files}</files>\n  \
             <action>Write it.</action>\n  <verify><automated>{check}</automated></verify>\n  \
             <done>It is written.</done>\n</task>"
        ))
    }

    pub(crate) fn raw_task(mut self, element: &str) -> Self {
        self.tasks.push(element.into());
        self
    }

    /// The plan's path from the project root.
    pub(crate) fn path(&self) -> String {
        format!(".planning/phases/{}-work/{}-PLAN.md", self.numbers().0, self.id)
    }

    pub(crate) fn text(&self) -> String {
        let (phase, plan) = self.numbers();
        format!(
            "---\nphase: {phase}-work\nplan: {plan}\n{}---\n\n<objective>\nDo the work of {}.\n</objective>\n\n\
             <tasks>\n\n{}\n\n</tasks>\n",
            self.frontmatter,
            self.id,
            self.tasks.join("\n\n")
        )
    }

    fn numbers(&self) -> (&str, &str) {
        self.id.split_once('-').expect("an id such as 01-02")
    }
}
