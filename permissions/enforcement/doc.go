// Package enforcement holds only tests. They give a policy's bounds to the real sandbox, and check what holds there.
// They cannot live with the sandbox, which does not import the policy.
package enforcement
