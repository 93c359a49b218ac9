<!-- Three turning joints in the horizontal plane, at the size of a heavy industrial arm. It has no solids. -->
<robot name="planar">
  <link name="base"/>
  <link name="upper_arm"/>
  <link name="forearm"/>
  <link name="tool"/>
  <joint name="shoulder" type="revolute">
    <parent link="base"/><child link="upper_arm"/><origin xyz="0 0 0"/><axis xyz="0 0 1"/>
    <limit lower="-2.617994" upper="2.617994" velocity="0.872665" effort="0"/>
  </joint>
  <joint name="elbow" type="revolute">
    <parent link="upper_arm"/><child link="forearm"/><origin xyz="1.221 0 0"/><axis xyz="0 0 1"/>
    <limit lower="-2.617994" upper="2.617994" velocity="0.872665" effort="0"/>
  </joint>
  <joint name="wrist" type="revolute">
    <parent link="forearm"/><child link="tool"/><origin xyz="1.432 0 0"/><axis xyz="0 0 1"/>
    <limit lower="-2.094395" upper="2.094395" velocity="1.22173" effort="0"/>
  </joint>
</robot>
