//! The second half of `document check`, and `check` and `info` with a glob.

use super::{Target, listing};
use crate::agent::Fields;
use crate::agent::input::Input;
use crate::agent::pages::Pages;
use crate::agent::studio::add_color_counts;
use crate::check::{check, unreadable_file};
use crate::color::Color;
use crate::edit::color_counts;
use crate::error::Result;
use crate::workspace::Workspace;
use serde_json::Value;
use std::collections::BTreeMap;

fn page_of(findings: Vec<Value>, cursor: Option<&str>) -> Result<Fields> {
    let mut fields = Fields::default();
    let errors = findings.iter().filter(|finding| finding["level"] == "error").count();
    fields.always("clean", findings.is_empty()).set("errors", errors);
    fields.0.extend(Pages(vec![("findings", findings)]).page(cursor)?.0);
    Ok(fields)
}

impl Workspace {
    pub(super) async fn check_for_call(&self, target: &Target, cursor: Option<&str>) -> Result<Fields> {
        let path = self.read(|state| state.path_in_folder(state.key_of(target)));
        let rules = self.check_rules(path.as_deref()).await?;
        let document = self.targeted_document(target);
        page_of(
            check(&document, &rules).iter().map(|finding| finding.to_json(&document, None)).collect(),
            cursor,
        )
    }

    pub(super) async fn check_files(&self, paths: &[String], given: Input<'_>) -> Result<Fields> {
        given.checked()?.allow_only("check", &["cursor"])?;
        let (mut findings, mut pace) = (Vec::new(), self.pace());
        for (path, rules) in paths.iter().zip(self.check_rules_of_each(paths).await?) {
            match self.peek(path).await {
                Ok(document) => findings.extend(
                    check(&document, &rules).iter().map(|finding| finding.to_json(&document, Some(path))),
                ),
                Err(error) => findings.push(unreadable_file(path, &error)),
            }
            pace.give_way().await;
        }
        let mut fields = page_of(findings, given.text("cursor")?)?;
        fields.always("checked", paths.len());
        Ok(fields)
    }

    pub(super) async fn count_colors(&self, paths: &[String], given: Input<'_>) -> Result<Fields> {
        given.checked()?.allow_only("info with a glob", &["counts"])?;
        let (mut counts, mut failed, mut pace) = (BTreeMap::<Color, u64>::new(), Vec::new(), self.pace());
        for path in paths {
            match self.peek(path).await {
                Ok(document) => color_counts(&document)
                    .into_iter()
                    .for_each(|(color, count)| *counts.entry(color).or_default() += count),
                failure => failed.push(listing::details(path, &failure).into()),
            }
            pace.give_way().await;
        }
        let mut fields = Fields::default();
        fields.always("counted", paths.len() - failed.len()).list("failed", failed, 1000);
        add_color_counts(&mut fields, counts);
        Ok(fields)
    }
}
