//! CloudFormation registry schemas as one model.
